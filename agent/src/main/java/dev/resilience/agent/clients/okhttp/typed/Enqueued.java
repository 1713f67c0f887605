package dev.resilience.agent.clients.okhttp.typed;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import okhttp3.Callback;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** A call that was enqueued inside a method with a timeout. It is cancelled if that passes. */
final class Enqueued extends ResilienceCall implements Callback {
  private final okhttp3.Call call;
  private final Callback callback;
  private final CompletableFuture<Boolean> answered = new CompletableFuture<>();

  private Enqueued(okhttp3.Call call, Callback callback) {
    this.call = call;
    this.callback = callback;
    replacements = new Object[] {this};
  }

  static @Nullable ResilienceCall enter(Object call, Callback callback) {
    return CallStack.current().deadline() == Environment.NEVER
        ? null
        : new Enqueued((okhttp3.Call) call, callback);
  }

  @Override
  public Object exit(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    if (thrown == null) {
      CallStack.current().cancelOnTimeout(answered, call::cancel);
    }
    return KEEP;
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
}
