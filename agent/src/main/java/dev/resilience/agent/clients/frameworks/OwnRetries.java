package dev.resilience.agent.clients.frameworks;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.ReceiverAdapter;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.protocols.http.LibraryCall;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes the adapters that keep a library's own retries within a rule's attempts. */
final class OwnRetries {
  private OwnRetries() {}

  /** Returns the adapter of the method that holds the library's loop of attempts. */
  static ReceiverAdapter aroundCall() {
    return receiver -> {
      LibraryCall call = LibraryCall.begin();
      return new OnExit(null, (result, thrown) -> call.end());
    };
  }

  /** Returns the adapter of the method that decides on a retry, if its type of result is known. */
  static Adapter aroundDecision(Site site) throws ReflectiveOperationException {
    Object no = noAs(site.methodType().returnType());
    return no == null
        ? Adapter.NONE
        : (receiver, arguments) -> spent() == null ? null : Skipped.returning(no);
  }

  private static @Nullable Object noAs(Class<?> type) throws ReflectiveOperationException {
    if (type.getName().equals("software.amazon.awssdk.utils.Either")) {
      // The left is the wait before a retry, and the right the wait before giving up.
      return type.getMethod("right", Object.class).invoke(null, Duration.ZERO);
    }
    if (type == boolean.class) {
      return false;
    }
    return type == Optional.class ? Optional.empty() : null;
  }

  /** Returns the current thread's latest request if it has used up its rule's attempts. */
  static @Nullable RequestLine spent() {
    LibraryCall call = LibraryCall.current();
    return call == null ? null : call.spent();
  }
}
