package dev.resilience.agent.clients.okhttp.typed;

import dev.resilience.agent.protocols.http.Handovers;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** The callback of a read that is cancelled if the method that enqueued it times out first. */
final class Enqueued implements Callback {
  private final Callback own;
  private final CompletableFuture<Boolean> answered = new CompletableFuture<>();

  private Enqueued(Callback own) {
    this.own = own;
  }

  static @Nullable ResilienceCall enter(Handovers enqueued, Object receiver, @Nullable Object own) {
    Call call = (Call) receiver;
    if (own == null || !enqueued.note(call, call.request().method())) {
      return null;
    }
    Enqueued callback = new Enqueued((Callback) own);
    return Handovers.cancelOnTimeout(callback.answered, call::cancel, callback);
  }

  @Override
  public void onResponse(Call call, Response response) throws IOException {
    answered.complete(true);
    own.onResponse(call, response);
  }

  @Override
  public void onFailure(Call call, IOException failure) {
    answered.complete(false);
    own.onFailure(call, failure);
  }
}
