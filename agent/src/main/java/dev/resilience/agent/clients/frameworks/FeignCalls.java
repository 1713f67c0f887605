package dev.resilience.agent.clients.frameworks;

import dev.resilience.agent.clients.ReceiverAdapter;
import dev.resilience.agent.protocols.http.LibraryCall;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.weave.Fields;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Ends Feign's retries once a rule's attempts are used up. A {@code Retryer} may be any class of
 * the application's, so the last failure is carried past it, from {@code executeAndDecode} to
 * {@code invoke}.
 */
final class FeignCalls implements ReceiverAdapter {
  private final boolean isWholeCall;

  FeignCalls(boolean isWholeCall) {
    this.isWholeCall = isWholeCall;
  }

  @Override
  public ResilienceCall on(Object handler) {
    LibraryCall call = isWholeCall ? LibraryCall.begin() : null;
    return new ResilienceCall() {
      @Override
      public Object exit(
          @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] given)
          throws Throwable {
        if (call != null) {
          call.end();
          if (thrown instanceof LastFailure) {
            throw ((LastFailure) thrown).failure;
          }
        } else if (thrown != null
            && Causes.isA(thrown, "feign.RetryableException")
            && isSpent(handler)) {
          boolean unwraps = String.valueOf(setting(handler, "propagationPolicy")).equals("UNWRAP");
          Throwable cause = thrown.getCause();
          throw new LastFailure(unwraps && cause != null ? cause : thrown);
        }
        return KEEP;
      }
    };
  }

  /**
   * Behind a load balancer or a changing target, Feign's retry may reach another server, so it goes
   * on.
   */
  private static boolean isSpent(Object handler) {
    RequestLine spent = OwnRetries.spent();
    Object target = spent == null ? null : setting(handler, "target");
    return spent != null
        && target != null
        && target.getClass().getName().equals("feign.Target$HardCodedTarget")
        && Pattern.compile("(?i)\\w+://([^/]*@)?" + Pattern.quote(spent.host) + "([:/?].*)?")
            .matcher(String.valueOf(Fields.read(target, "url")))
            .matches();
  }

  /** Later versions keep the settings in an object of their own. */
  private static @Nullable Object setting(Object handler, String name) {
    Object settings = Fields.read(handler, "methodHandlerConfiguration");
    return Fields.read(settings != null ? settings : handler, name);
  }

  private static final class LastFailure extends RuntimeException {
    private static final long serialVersionUID = 1;
    final Throwable failure;

    LastFailure(Throwable failure) {
      super(null, null, false, false);
      this.failure = failure;
    }
  }
}
