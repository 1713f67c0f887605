package dev.resilience.agent.clients.ldap;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.io.UncheckedIOException;
import java.util.Objects;
import javax.naming.NamingEnumeration;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** Bounds the waits for a search's later entries, and keeps a cut result from looking whole. */
final class Enumerations {
  /** The provider's results of the searches that wait for changes. */
  private static final WeakIdentityMap<Object, Boolean> WAITING = new WeakIdentityMap<>();

  /** The enumerations that a guard has cut short, each with the message that said so. */
  private static final WeakIdentityMap<Object, String> CUT_SHORT = new WeakIdentityMap<>();

  private Enumerations() {}

  static Object waitsByDesign(Object result) {
    WAITING.putIfAbsent(result, true);
    return result;
  }

  static InstanceAdapter nextBatch(Site site) throws ReflectiveOperationException {
    PrivateField<Object> controls = new PrivateField<>(site.type(), "reqCtls");
    return (context, arguments) -> {
      Object connection = Fields.read(arguments[0], "conn");
      Object result = arguments[1];
      // The context's controls give away a search that began before the agent was attached.
      if (connection == null
          || result == null
          || !Connections.isOpen(connection)
          || Controls.WAITING.areAmong(controls.get(context))
          || (!WAITING.isEmpty() && WAITING.get(result) != null)) {
        return null;
      }
      return new LdapCall(site, Connections.route(site, connection), Admission.EXEMPT)
          .enterAsFetch(context);
    };
  }

  /**
   * The methods of {@link java.util.Enumeration} swallow every NamingException and report the end
   * of the entries. They declare no exception, so they throw a guard's failure unchecked.
   */
  static Adapter stepping(Site site) {
    boolean swallowsFailures = site.method.exceptions.isEmpty();
    return (enumeration, arguments) -> {
      Throwable earlier = failureOf(Objects.requireNonNull(enumeration), swallowsFailures);
      return earlier != null ? Skipped.throwing(earlier) : new Step(enumeration, swallowsFailures);
    };
  }

  private static @Nullable Throwable failureOf(Object enumeration, boolean unchecked) {
    String message = CUT_SHORT.isEmpty() ? null : CUT_SHORT.get(enumeration);
    if (message == null) {
      return null;
    }
    return unchecked
        ? new UncheckedIOException(message, IoFailures.timeout(message, null))
        : LdapCall.timedOut(message);
  }

  private static final class Step extends ResilienceCall {
    private final Object enumeration;
    private final boolean swallowsFailures;

    Step(Object enumeration, boolean swallowsFailures) {
      this.enumeration = enumeration;
      this.swallowsFailures = swallowsFailures;
    }

    @Override
    public Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments)
        throws Throwable {
      if (thrown instanceof NamingException && LdapCall.isOurs(thrown)) {
        // A referral's failure comes inside a PartialResultException, which has no message.
        Throwable said = thrown.getMessage() != null ? thrown : thrown.getCause();
        CUT_SHORT.putIfAbsent(
            enumeration, String.valueOf(said == null ? thrown : said.getMessage()));
        // Its context keeps the connection until the enumeration has ended or is closed.
        ((NamingEnumeration<?>) enumeration).close();
      }
      Throwable swallowed = swallowsFailures ? failureOf(enumeration, true) : null;
      if (swallowed != null) {
        throw swallowed;
      }
      return KEEP;
    }
  }
}
