package dev.resilience.it.kinds;

import static dev.resilience.it.kinds.Scenario.Settings.BREAKER;
import static dev.resilience.it.kinds.Scenario.Settings.FORCED_OPEN;
import static dev.resilience.it.kinds.Scenario.Settings.PATIENT;
import static dev.resilience.it.kinds.Scenario.Settings.PROBING_BREAKER;
import static dev.resilience.it.kinds.Scenario.Settings.SLOW_BREAKER;
import static dev.resilience.it.kinds.Scenario.Settings.SLOW_BREAKER_AND_RETRY;
import static dev.resilience.it.kinds.Scenario.Settings.TIMEOUT;
import static dev.resilience.it.kinds.Scenario.Settings.TIMEOUT_AND_RETRY;
import static dev.resilience.it.kinds.Scenario.Settings.TWO_CALLS_A_YEAR;
import static dev.resilience.it.kinds.Scenario.assertRejected;
import static dev.resilience.it.kinds.Scenario.assertStopped;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Listener;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.harness.Running;
import java.util.List;
import javax.naming.AuthenticationException;
import javax.naming.Context;
import javax.naming.NameAlreadyBoundException;
import javax.naming.NamingException;
import javax.naming.ServiceUnavailableException;
import legacy.stores.Directory;
import legacy.stores.DirectoryClient;
import legacy.stores.SpringDirectory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code -Dldap.jdk=8} runs the application on another JDK, whose provider differs. */
class LdapIT {
  private static final int JDK = Integer.getInteger("ldap.jdk", Runtime.version().feature());
  private static final String FAILURE = "CommunicationException";
  private static final String WRONG_PASSWORD = Context.SECURITY_CREDENTIALS + "=wrong";

  @AutoClose static Slapd slapd;
  @AutoClose static Scenario ldap;

  @AutoClose final Relay relay = Relay.to(slapd.port());
  private final String relayed = "ldap://" + relay.address();

  @BeforeAll
  static void start() throws Exception {
    slapd = new Slapd();
    ldap =
        new Scenario(
            "ldap",
            Directory.class,
            launch ->
                launch
                    .jdk(JDK)
                    .flags("-Djavax.net.ssl.trustStore=" + slapd.keyStore)
                    .libraries("org.springframework.ldap:spring-ldap-core:2.4.1")
                    .tolerating("SLF4J"),
            "{name: method, method: legacy.stores.SpringDirectory.addAndFail,"
                + " retry: {maxAttempts: 2, waitDuration: 1ms, idempotent: true}}");
    open("direct", slapd.url(), "").value();
    ldap.call("add", "direct", "ann").value();
    ldap.call("add", "direct", "bob").value();
  }

  @BeforeEach
  void beginTest() {
    ldap.use(PATIENT);
  }

  /** These tests restart the server. Being nested, they run after the others. */
  @Nested
  class Outages extends OutageSuite {
    @Override
    protected StoreServer server() {
      return slapd;
    }

    @Override
    protected String clientClass() {
      return DirectoryClient.class.getName();
    }

    @Override
    protected String selector() {
      return "ldap: \"*\"";
    }

    @Override
    protected Launch withLibraries(Launch launch) {
      return launch;
    }
  }

  @Test
  void aTimeoutLeavesASharedConnectionUsableAndItsLateReplyReachesNobody() {
    open("shared", relayed, "").value();
    relay.silence();
    Running patient = ldap.start("read", "shared", "ann");
    Eventually.until("the read waits", () -> ldap.threadsIn("readReply") > 0);
    ldap.use(TIMEOUT);
    assertStopped(ldap.call("read", "shared", "ann"), FAILURE);

    ldap.use(PATIENT);
    relay.resume();
    assertThat(ldap.call("read", "shared", "bob").text()).isEqualTo("bob");
    assertThat(patient.await().text()).isEqualTo("ann");
    assertThat(relay.acceptedConnections()).isEqualTo(1);
  }

  @Test
  void aConnectionWhoseBindTimedOutDoesNotGoBackToThePoolAsIfItWereBound() {
    String settings = Directory.POOLED + " " + WRONG_PASSWORD;
    ldap.use(TIMEOUT_AND_RETRY);
    relay.silence();
    assertStopped(open("unbound", relayed, settings), FAILURE);
    Eventually.until("the connection is closed", () -> relay.openConnections() == 0);
    assertThat(relay.acceptedConnections()).as("binds").isLessThanOrEqualTo(1);

    ldap.use(PATIENT);
    relay.resume();
    open("unbound", relayed, settings).thrown(AuthenticationException.class);
  }

  @Test
  void aBindThatAMethodsTimeoutHasStoppedDoesNotLetTheWrongPasswordIn() {
    String settings = Directory.POOLED + " " + WRONG_PASSWORD;
    try (Scenario alone = Scenario.withOnlyAMethodRule(Directory.class, on -> on.jdk(JDK))) {
      alone.call("open", "warm", relayed, Directory.POOLED).value();
      relay.silence();
      alone.use(TIMEOUT);
      Outcome stopped = alone.call("open", "unbound", relayed, settings);
      assertStopped(stopped);
      assertThat(stopped.thrown().message()).contains("timeout of 300ms in rule code");

      relay.resume();
      alone.use(PATIENT);
      alone.call("open", "unbound", relayed, settings).thrown(AuthenticationException.class);
    }
  }

  @Test
  void aBindThatTheProvidersOwnTimeoutHasEndedDoesNotLetTheWrongPasswordIn() {
    String settings = Directory.POOLED + " " + WRONG_PASSWORD;
    relay.silence();
    Eventually.until(
        "a bind gets no answer",
        () ->
            open("unanswered", relayed, settings + " com.sun.jndi.ldap.connect.timeout=200")
                .thrown()
                .toString()
                .contains("read timed out"));

    relay.resume();
    open("unanswered", relayed, settings).thrown(AuthenticationException.class);
  }

  /** Without the agent, about one such connection in a hundred stays in the pool for good. */
  @Test
  void aConnectionThatTheServerResetsAtOnceIsNotLentAgain() {
    try (Listener resetting = Listener.resettingEachConnection()) {
      String url = "ldap://" + resetting.address();
      assertThat(ldap.call("pooledContextsThatOpen", url, 1000).number()).isZero();
    }
  }

  @Test
  void aContextWhoseNewBindWasRejectedDoesNotGoOnAsItsPreviousUser() {
    open("changed", relayed, "").value();
    ldap.use(FORCED_OPEN);
    assertRejected(ldap.call("becomeAnonymous", "changed"), FAILURE);
    ldap.use(PATIENT);
    assertThat(ldap.call("add", "changed", "by-nobody").thrown().message())
        .contains("require authentication");
  }

  @Test
  void businessErrorsAndConnectionsThatEndedEarlierOpenNothing() {
    open("ended", relayed, "").value();
    relay.resetConnections();
    ldap.call("read", "ended", "ann").thrown(NamingException.class);
    open("misused", relayed, "").value();
    ldap.use(BREAKER);

    ldap.repeat(3, "read", "ended", "ann").forEach(each -> each.thrown(NamingException.class));
    ldap.repeat(3, "open", "refused", relayed, WRONG_PASSWORD)
        .forEach(each -> each.thrown(AuthenticationException.class));
    ldap.repeat(3, "add", "misused", "ann")
        .forEach(each -> each.thrown(NameAlreadyBoundException.class));
    assertThat(ldap.call("read", "misused", "ann").text()).isEqualTo("ann");
  }

  @Test
  void aBusyServerIsAskedAgainAndOpensTheBreaker() {
    open("busy", relayed, "").value();
    ldap.use(SLOW_BREAKER_AND_RETRY);
    ldap.call("add", "busy", Slapd.BUSY).thrown(ServiceUnavailableException.class);
    assertRejected(ldap.call("read", "busy", "ann"), FAILURE);
  }

  @Test
  void connectingForEachRequestDoesNotHideThatEveryRequestFails() {
    ldap.use(SLOW_BREAKER);
    for (int i = 0; i < 2; i++) {
      open("once", relayed, "").value();
      ldap.call("askForTls", "once").value();
      ldap.call("bindAgain", "once").value();
      ldap.call("add", "once", Slapd.BUSY).thrown(ServiceUnavailableException.class);
      ldap.call("close", "once").value();
    }
    assertRejected(open("once", relayed, ""), FAILURE);
  }

  @Test
  void anApplicationThatOnlyChecksPasswordsClosesItsBreaker() {
    ldap.use(PROBING_BREAKER);
    relay.down();
    ldap.repeat(2, "open", "login", relayed, "");
    ldap.app.awaitLog(relay.address(), "-> OPEN");
    relay.up();
    Eventually.until(
        "the breaker closes",
        () ->
            open("login", relayed, "").returned()
                && ldap.call("close", "login").returned()
                && !ldap.app.logLines(relay.address(), "-> CLOSED").isEmpty());
  }

  @ParameterizedTest
  @CsvSource({"commit, commit-new", "rollback, rollback-old"})
  void aSpringTransactionIsNotRejectedFromItsFirstChangeToItsEnd(String end, String kept)
      throws NamingException {
    ldap.call("add", "direct", end + "-old").value();
    Outcome readAfterTheEnd =
        inSpring("replace", relayed, end + "-old", end + "-new", FORCED_OPEN.name(), end);
    assertRejected(readAfterTheEnd, FAILURE);
    assertThat(slapd.stored()).filteredOn(id -> id.startsWith(end + "-")).containsExactly(kept);
  }

  @Test
  void aMethodThatChangedItsCallersSpringTransactionIsNotRetried() {
    assertThat(inSpring("runsOfAFailingMethod", relayed, "retried").number()).isEqualTo(1);
  }

  @Test
  void aHangThatTheProvidersOwnTimeoutEndsIsAFailureAndAWriteIsNotRepeated() {
    open("impatient", relayed, "com.sun.jndi.ldap.read.timeout=100").value();
    ldap.use(SLOW_BREAKER_AND_RETRY);
    relay.silence();
    for (Outcome outcome : ldap.repeat(2, "add", "impatient", "unanswered")) {
      assertThat(outcome.thrown().toString()).contains("read timed out");
    }
    assertRejected(ldap.call("read", "impatient", "ann"), FAILURE);
  }

  @Test
  void anOpenBreakerSendsAPooledContextToTheNextUrl() {
    String urls = relayed + " " + slapd.url();
    String impatient = Directory.POOLED + " com.sun.jndi.ldap.read.timeout=100";
    List<String> contexts = List.of("first", "second", "idle");
    contexts.forEach(context -> open(context, urls, impatient).value());
    contexts.forEach(context -> ldap.call("close", context).value());
    ldap.use(SLOW_BREAKER_AND_RETRY);
    relay.silence();
    for (String context : List.of("first", "second")) {
      open(context, urls, impatient).value();
      ldap.call("add", context, "unanswered").thrown(NamingException.class);
    }

    open("third", urls, Directory.POOLED).value();
    assertThat(ldap.call("read", "third", "ann").text()).isEqualTo("ann");
  }

  @Test
  void anEnumerationThatTimesOutNeverLooksComplete() {
    open("listing", relayed, "com.sun.jndi.ldap.search.waitForReply=false").value();
    relay.silence();
    ldap.call("search", "listing", "ann", false).value();
    ldap.use(TIMEOUT);
    assertStopped(ldap.call("hasMoreElements", "listing"), "UncheckedIOException");
    relay.resume();
    assertStopped(ldap.call("hasMoreElements", "listing"), "UncheckedIOException");
    assertStopped(ldap.call("next", "listing"), FAILURE);
  }

  @Test
  void anEnumerationThatTimesOutDoesNotKeepItsContextOpen() {
    open("forgetful", relayed, "com.sun.jndi.ldap.search.waitForReply=false").value();
    relay.silence();
    ldap.call("search", "forgetful", "ann", false).value();
    ldap.use(TIMEOUT);
    assertStopped(ldap.call("next", "forgetful"), FAILURE);
    ldap.call("close", "forgetful").value();
    Eventually.until("the connection is closed", () -> relay.openConnections() == 0);
  }

  @Test
  void aTransactionThatHasBegunIsNotRejected() throws NamingException {
    // The server accepts no other control, such as the one by which JNDI ignores referrals.
    open("transacted", relayed, Context.REFERRAL + "=throw").value();
    Object transaction = ldap.call("begin", "transacted").value();
    ldap.use(FORCED_OPEN);
    ldap.call("add", "transacted", "committed").value();
    assertThat(slapd.stored()).doesNotContain("committed");
    ldap.call("commit", "transacted", transaction).value();
    assertThat(slapd.stored()).contains("committed");
  }

  @Test
  void anOpenBreakerLetsAnEnumerationFinish() {
    open("finishing", relayed, "").value();
    ldap.call("search", "finishing", "ann", false).value();
    ldap.use(FORCED_OPEN);
    assertThat(ldap.call("next", "finishing").text()).isEqualTo("cn=ann");
    assertThat(ldap.call("hasMoreElements", "finishing").value()).isEqualTo(false);
  }

  @Test
  void aPersistentSearchOutwaitsTheTimeout() {
    String settings =
        "com.sun.jndi.ldap.search.waitForReply=false java.naming.ldap.derefAliases=never";
    open("watching", slapd.url(), settings).value();
    open("hanging", relayed, "").value();
    ldap.use(TIMEOUT);
    ldap.call("search", "watching", "later", true).value();
    Running change = ldap.start("next", "watching");
    relay.silence();
    ldap.repeat(2, "read", "hanging", "ann").forEach(each -> assertStopped(each, FAILURE));

    ldap.use(PATIENT);
    ldap.call("add", "direct", "later").value();
    assertThat(change.await().text()).isEqualTo("cn=later");
  }

  @Test
  void aRebindIsNotRejectedBetweenItsDeleteAndItsAdd() throws NamingException {
    ldap.call("add", "direct", "replaced").value();
    ldap.use(TWO_CALLS_A_YEAR);
    ldap.call("rebind", "direct", "replaced").value();
    assertThat(slapd.stored()).contains("replaced");
  }

  @Test
  void tlsWorksAndAHandshakeThatHangsIsStopped() {
    open("upgraded", relayed, "").value();
    ldap.call("askForTls", "upgraded").value();
    assertThat(ldap.call("read", "upgraded", "ann").text()).isEqualTo("ann");
    try (Relay tls = Relay.to(slapd.tlsPort)) {
      String url = "ldaps://" + tls.address();
      open("secure", url, "").value();
      open("plain", relayed, "").value();

      ldap.use(TIMEOUT);
      tls.silence();
      relay.silence();
      assertStopped(open("late", url, ""), FAILURE);
      assertStopped(ldap.call("read", "secure", "ann"), FAILURE);
      assertStopped(ldap.call("askForTls", "plain"), FAILURE);

      ldap.use(PATIENT);
      tls.resume();
      assertThat(ldap.call("read", "secure", "bob").text()).isEqualTo("bob");
    }
  }

  private static Outcome inSpring(String method, Object... arguments) {
    return ldap.app.call(SpringDirectory.class, method, arguments);
  }

  private static Outcome open(String context, String urls, String settings) {
    return ldap.call("open", context, urls, settings);
  }
}
