package dev.resilience.agent.weave;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ShorthandsTest {
  @SuppressWarnings({"UnusedMethod", "InfiniteRecursion"})
  private static final class Maker {
    private Object cached;
    private Maker delegate;

    Object makeInFull(int size) {
      return new int[size];
    }

    Object makeShort() {
      return makeInFull(1);
    }

    Object makeChecked(int size) {
      if (size < 0) {
        throw new IllegalArgumentException();
      }
      return makeInFull(size);
    }

    Object makeWrapped() {
      return String.valueOf(makeInFull(1));
    }

    Object makeEither(boolean fresh) {
      return fresh ? cached : makeInFull(1);
    }

    Object makeCached() {
      if (cached != null) {
        return cached;
      }
      return makeInFull(1);
    }

    Object makeByDelegate() {
      return delegate.makeByDelegate();
    }

    Object makeByOutsider() {
      return outsider();
    }

    Object outsider() {
      return makeInFull(1);
    }
  }

  @Test
  void onlyMethodsThatCanReturnNothingElseAreShorthands() {
    assertThat(Shorthands.among(ClassShape.of(Maker.class), each -> each.name.startsWith("make")))
        .extracting(each -> each.name)
        .containsExactlyInAnyOrder("makeShort", "makeChecked");
  }
}
