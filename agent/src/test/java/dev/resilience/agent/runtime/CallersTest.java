package dev.resilience.agent.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import legacy.shop.Checkout;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallersTest {
  private final Callers callers = new Callers();

  @Test
  void theFirstCallNamesTheInnermostMethodOfTheApplicationAndItsRequest() {
    InboundPath.enter(() -> "POST /orders/4711/pay?card=1234");
    try {
      Checkout.pay(() -> callers.onCall(null));
    } finally {
      InboundPath.leave();
    }

    assertThat(callers.list()).hasToString("[legacy.shop.Checkout.pay (POST /orders/*/pay)]");
  }

  @Test
  void aGuardedMethodIsNotItsOwnCaller() {
    Checkout.payTwoLevelsDown(() -> callers.onCall(Checkout.class.getName()));

    assertThat(callers.list()).hasToString("[legacy.shop.Checkout.payTwoLevelsDown]");
  }

  @Test
  void aBusyTargetIsSampledOnlyAFewTimesUntilTheNextSecond() {
    for (int i = 0; i < 10_000; i++) {
      Checkout.pay(() -> callers.onCall(null));
    }

    assertThat(callers.list().get(0).samples).isBetween(1, 16);
    assertThat(callers.wantsSample()).isFalse();
    callers.tick();
    assertThat(callers.wantsSample()).isTrue();
  }

  @Test
  void manyRareCallersNeitherGrowTheListNorDisplaceAFrequentOne() {
    callers.add("Shop.frequent", null);
    callers.add("Shop.frequent", null);
    for (int i = 0; i < 100; i++) {
      callers.add("Shop.rare" + i, null);
    }

    assertThat(callers.list()).hasSize(12);
    assertThat(callers.list().subList(0, 2)).hasToString("[Shop.frequent, Shop.rare99]");
  }

  @ParameterizedTest
  @CsvSource({
    "GET /, GET /",
    "GET /shop//orders/{id}/**, GET /shop/orders/*/**",
    "GET /api/v2/order-items/17, GET /api/v2/order-items/*",
    "GET /reset/eyJhbGciOiJIUzI, GET /reset/*",
    "GET /users/ann@example.com, GET /users/*",
    "POST /login.do?password=secret, POST /login.do",
    "GET /a/b/c/d/e/f, GET /a/b/c/d/**",
    "<b> /<script>, * /*"
  })
  void aPathIsKeptWithoutItsIdentifiersAndQuery(String request, String kept) {
    assertThat(InboundPath.withoutValues(request)).isEqualTo(kept);
  }
}
