package dev.resilience.agent.clients.method.fallback;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.boot.Access;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class KeptAnswerTest {
  @BeforeAll
  static void obtainAccess() throws ReflectiveOperationException {
    Access.obtain(ByteBuddyAgent.install());
  }

  private record Offer(List<String> notes) {
    @Override
    public int hashCode() {
      throw new AssertionError("the application's code must not run");
    }
  }

  @Test
  void whatACallerWritesIntoAnObjectThatCannotBeCopiedIsNoticed() {
    Offer offer = new Offer(new ArrayList<>(List.of("in stock")));
    KeptAnswer kept = new KeptAnswer(List.of(offer));
    assertThat(kept.isAsGiven()).isTrue();

    offer.notes().set(0, "half price for Ann");
    assertThat(kept.isAsGiven()).isFalse();
  }

  @Test
  void anAnswerThatHoldsAStreamCanBeUsedOnlyOnce() {
    record Download(String name, InputStream content) {}

    assertThat(KeptAnswer.isUsableOnce(List.of(new Download("a", InputStream.nullInputStream()))))
        .isTrue();
    assertThat(KeptAnswer.isUsableOnce(Optional.of(InputStream.nullInputStream()))).isTrue();
    assertThat(KeptAnswer.isUsableOnce(List.of(new Offer(List.of("in stock"))))).isFalse();
  }

  @Test
  void whatACallerDoesToItsOwnCopyChangesNothing() {
    List<Object> given = new ArrayList<>(List.of(1000, 2.5, "a"));
    KeptAnswer kept = new KeptAnswer(given);
    given.clear();
    ((List<?>) kept.copy()).clear();

    assertThat(kept.isAsGiven()).isTrue();
    assertThat(kept.copy()).isEqualTo(List.of(1000, 2.5, "a"));
    assertThat(new KeptAnswer(null).isAsGiven()).isTrue();
  }
}
