package dev.resilience.agent.clients.frameworks;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.protocols.http.LibraryCall;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.weave.Adapter;
import org.jspecify.annotations.Nullable;

/** Makes the adapters that keep a library's own retries within a rule's attempts. */
final class OwnRetries {
  private OwnRetries() {}

  /** Is for the method that holds the library's loop of attempts. */
  static Adapter aroundCall() {
    return (receiver, arguments) -> {
      LibraryCall call = LibraryCall.begin();
      return new OnExit(null, (result, thrown) -> call.end());
    };
  }

  /** Is for the method that decides on a retry, and returns this value for "no". */
  static Adapter refusingWith(Object no) {
    return (receiver, arguments) -> spent() == null ? null : Skipped.returning(no);
  }

  /** Returns the current thread's latest request if it has used up its rule's attempts. */
  static @Nullable RequestLine spent() {
    LibraryCall call = LibraryCall.current();
    return call == null ? null : call.spent();
  }
}
