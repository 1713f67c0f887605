package dev.resilience.rules.kind;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;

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
}
