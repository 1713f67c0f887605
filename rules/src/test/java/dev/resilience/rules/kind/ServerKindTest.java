package dev.resilience.rules.kind;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.resilience.rules.read.RulesReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerKindTest {
  @Test
  void aPatternNamesAHostAndPerhapsAPort() {
    assertThat(Kinds.LDAP.parse("dc*.internal:636").matches("DC1.internal", 636, "")).isTrue();
    assertThat(Kinds.SMTP.parse("mail.internal:25").matches("mail.internal", 587, "")).isFalse();
  }

  @Test
  void aNameAfterThePortIsRefusedSinceItWouldNeverMatch() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Kinds.LDAP.parse("directory.internal/dc=shop"))
        .withMessageContaining("only a host");
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis", "mongodb", "kafka", "jms", "amqp", "ldap", "smtp", "tcp"})
  void aThreadPoolIsRefusedSinceNoCallWouldMoveToIt(String kind) {
    String file = "rules: [{name: a, " + kind + ": 'a:1', bulkhead: {maxThreadPoolSize: 2}}]";
    assertThatThrownBy(() -> RulesReader.parse(file))
        .hasMessageContaining("'maxThreadPoolSize' does not apply to " + kind + " rules");
  }
}
