package dev.resilience.agent.clients.method.fallback;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class CopiesTest {
  @Test
  void changingTheOriginalAtAnyDepthLeavesTheCopyAlone() {
    List<String> inner = new ArrayList<>(List.of("a"));
    Map<String, Object> original = new TreeMap<>(Map.of("rows", Optional.of(inner)));
    Object[] copy = (Object[]) Copies.of(new Map<?, ?>[] {original});
    inner.clear();
    original.clear();

    assertThat(copy)
        .isInstanceOf(Map[].class)
        .containsExactly(Map.of("rows", Optional.of(List.of("a"))));
    assertThat(copy[0]).isInstanceOf(TreeMap.class);
  }

  @Test
  void aCollectionThatHoldsItselfIsCopiedToABound() {
    List<Object> endless = new ArrayList<>();
    endless.addAll(Collections.nCopies(50, endless));

    assertThat(((List<?>) Copies.of(endless)).size()).isEqualTo(50);
  }
}
