package legacy.consumers;

import java.io.IOException;
import java.util.List;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

/** A GET that OkHttp makes on a thread of its own, after the listener has returned. */
final class EnqueuedCall implements Callback {
  private static final OkHttpClient CLIENT = new OkHttpClient();

  private final List<String> failures;

  private EnqueuedCall(List<String> failures) {
    this.failures = failures;
  }

  static void begin(String url, String message, List<String> failures) {
    Request request = new Request.Builder().url(url).header("Message", message).build();
    CLIENT.newCall(request).enqueue(new EnqueuedCall(failures));
  }

  @Override
  public void onFailure(Call call, IOException failure) {
    failures.add(call.request().header("Message") + ": " + failure);
  }

  @Override
  public void onResponse(Call call, Response response) {
    response.close();
  }
}
