package dev.resilience.agent.clients;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TypedAdaptersTest {
  @Test
  void twoClientsOfOneMethodEachKeepASiteOfTheirOwn() {
    assertThat(siteKeyOf("producers.Adapters"))
        .isEqualTo(siteKeyOf("producers.Adapters"))
        .isNotEqualTo(siteKeyOf("consumers.Adapters"));
  }

  private static String siteKeyOf(String factory) {
    return new TypedAdapters("a client", "client.Channel", factory).siteKey();
  }
}
