package dev.resilience.agent.clients.okhttp.typed;

import dev.resilience.agent.clients.IoFailures;
import dev.resilience.agent.guard.Call;
import dev.resilience.agent.guard.Operation;
import dev.resilience.agent.guard.Route;
import dev.resilience.agent.guard.drive.Calls;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import okhttp3.Callback;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** A call that was enqueued inside a method with a timeout. It is cancelled if that passes. */
final class Enqueued extends Operation implements Callback {
  private final Callback callback;
  private final CompletableFuture<Boolean> answered = new CompletableFuture<>();

  private Enqueued(Site site, Callback callback) {
    super(site);
    this.callback = callback;
  }

  static @Nullable ResilienceCall enter(Site site, Object call, Callback callback) {
    Enqueued enqueued = new Enqueued(site, callback);
    ResilienceCall adoption = Calls.async(Route.NONE, enqueued, call, new Object[0]);
    if (adoption == null) {
      return null;
    }
    ResilienceCall token =
        new ResilienceCall() {
          @Override
          public @Nullable Object exit(
              @Nullable Object result,
              @Nullable Throwable thrown,
              @Nullable Object @Nullable [] arguments)
              throws Throwable {
            return adoption.exit(
                thrown == null ? call : null,
                thrown,
                arguments); // The method itself returns nothing.
          }
        };
    token.replacements = new Object[] {enqueued};
    return token;
  }

  @Override
  public void onResponse(okhttp3.Call call, Response response) throws IOException {
    answered.complete(true);
    callback.onResponse(call, response);
  }

  @Override
  public void onFailure(okhttp3.Call call, IOException failure) {
    answered.complete(false);
    callback.onFailure(call, failure);
  }

  @Override
  public CompletionStage<?> eventual(Object call) {
    return answered;
  }

  @Override
  public void cancel(Object call, boolean mayInterrupt) {
    ((okhttp3.Call) call).cancel();
  }

  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    return thrown instanceof IOException;
  }

  @Override
  public boolean mayRepeat(Call call, boolean declaredIdempotent) {
    return false;
  }

  @Override
  public boolean mayThrow(Class<? extends Throwable> checked) {
    return false;
  }

  @Override
  public Throwable rejection(String message) {
    return IoFailures.rejection(message);
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return IoFailures.timeout(message, cause);
  }
}
