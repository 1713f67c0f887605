package dev.resilience.agent.observe.json;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class JsonTest {
  @Test
  void membersKeepTheirOrderAndNumbersHaveAtMostThreeDecimals() {
    Json json =
        new Json()
            .add("millis", 1.7e12)
            .add("absent", null)
            .add("unknown", Double.NaN)
            .add("list", List.of(2f / 3, Double.NaN, 4L, new Json().add("on", true)));
    assertThat(json)
        .hasToString("{\"millis\":1700000000000,\"list\":[0.667,null,4,{\"on\":true}]}");
  }

  @Test
  void anyTextIsOneLineOfAscii() {
    assertThat(new Json().add("a", "\"\n\u2028\u00e9"))
        .hasToString("{\"a\":\"\\\"\\n\\u2028\\u00e9\"}");
  }
}
