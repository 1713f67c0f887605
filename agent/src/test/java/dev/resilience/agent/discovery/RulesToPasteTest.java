package dev.resilience.agent.discovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.resilience.agent.peers.Coverage;
import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.kind.Kind;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RulesToPasteTest {
  static Stream<Kind<?>> outgoingKinds() {
    return Kinds.ALL.stream().filter(Coverage::isOutgoing);
  }

  @ParameterizedTest
  @MethodSource("outgoingKinds")
  void eachKindGetsAValidRuleOfItsOwnAndOnlyTcpIsInShadowMode(Kind<?> kind) throws Exception {
    RulesFile file =
        RulesReader.parse(
            paste(dependency("a.internal:99", kind.key), dependency("[::1]:99", kind.key)));

    assertThat(file.warnings).isEmpty();
    assertThat(file.rules)
        .hasSize(2)
        .allMatch(rule -> rule.kind == kind)
        .allMatch(rule -> (rule.mode == Rule.Mode.SHADOW) == (kind == Kinds.TCP));
  }

  @Test
  void aClientThatItsOwnKindCannotGuardGetsATcpRuleOrElseARemark() {
    Dependency blocking = dependency("a:389", "ldap");
    blocking.unsupportedClient = "com.unboundid.ldap.sdk.LDAPConnection";
    Dependency polled = dependency("b:80", "http");
    polled.unsupportedClient = "";
    polled.isNonBlocking = true;

    assertThat(paste(blocking, polled))
        .contains("tcp: \"a:389\"", "# b:80 is called without blocking")
        .doesNotContain("ldap:", "http:");
  }

  @Test
  void aTcpRuleThatHasBeenPastedIsNotOfferedAgain() throws Exception {
    Dependency watched = dependency("a:1", null);
    watched.addRule(RulesReader.parse("rules: [{name: all, tcp: '*', mode: shadow}]").rules.get(0));
    watched.addRule(RulesReader.parse(paste(watched)).rules.get(0));

    assertThat(paste(watched))
        .isEqualTo("# Enforce the rule tcp-a-1 if status shows no timeouts for it.\n");
  }

  @Test
  void aNameThatIsInUseIsNotGivenAgain() {
    assertThat(RulesToPaste.of(List.of(dependency("a:1", null)), Set.of("tcp-a-1")))
        .contains("name: tcp-a-1-2\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"*:80", "a\"\n  - name: b:80", "${HOME}:80"})
  void aHostThatIsNoNameNeverBecomesARule(String target) {
    assertThat(paste(dependency(target, "http")).lines())
        .singleElement()
        .asString()
        .startsWith("#");
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "a.internal", "*.internal:23", "a.internal:*"})
  void anIdleTimeoutNeedsAnExactHostAndPort(String pattern) {
    assertThatThrownBy(
            () -> RulesReader.parse("rules: [{name: a, tcp: '" + pattern + "', idleTimeout: 1s}]"))
        .isInstanceOf(InvalidRulesException.class)
        .hasMessageContaining("needs an exact host and port");
  }

  @Test
  void aRuleForAHostsNameComesBeforeThoseForAddresses() {
    assertThat(
            paste(
                dependency("10.0.0.1:23", null),
                dependency("[::1]:23", null),
                dependency("mainframe:23", null)))
        .containsSubsequence("tcp-mainframe-23", "tcp-10.0.0.1-23", "tcp-ipv6-1-23");
  }

  @Test
  void aTcpRuleTakesNoRetry() {
    assertThatThrownBy(
            () -> RulesReader.parse("rules: [{name: a, tcp: '*', retry: {maxAttempts: 2}}]"))
        .isInstanceOf(InvalidRulesException.class)
        .hasMessageContaining("'retry' does not apply to tcp rules");
  }

  private static Dependency dependency(String target, String what) {
    Dependency dependency = new Dependency(target);
    dependency.what = what;
    return dependency;
  }

  private static String paste(Dependency... dependencies) {
    return RulesToPaste.of(List.of(dependencies), Set.of());
  }
}
