package legacy.safety;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import reactor.core.publisher.Mono;

/** Methods that time out beside work or connections that outlive them. */
public final class SharedWork {
  private static final OkHttpClient CLIENT = new OkHttpClient();
  private static final Map<String, CompletableFuture<String>> SENT = new ConcurrentHashMap<>();
  private static final Semaphore GO = new Semaphore(0);
  private static final FutureTask<String> MEMO =
      new FutureTask<>(
          () -> {
            GO.acquire();
            return "loaded";
          });

  private SharedWork() {}

  /** Sends a request, and waits for it until it is interrupted. */
  public static String timedSend(String verb, String url) throws Exception {
    return send(verb, url).get();
  }

  public static String outcomeOf(String url) {
    return Objects.requireNonNull(SENT.get(url)).join();
  }

  /** Sends a write, and waits for a read in a way that no interrupt ends. */
  public static String timedWriteThenRead(String write, String read) {
    CompletableFuture<String> unused = send("POST", write);
    return send("GET", read).join();
  }

  public static String fetch(String url) {
    return send("GET", url).join();
  }

  private static CompletableFuture<String> send(String verb, String url) {
    CompletableFuture<String> answer = new CompletableFuture<>();
    SENT.put(url, answer);
    RequestBody body = verb.equals("GET") ? null : RequestBody.create(null, "audit");
    CLIENT
        .newCall(new Request.Builder().url(url).method(verb, body).build())
        .enqueue(
            new Callback() {
              @Override
              public void onFailure(Call call, IOException failure) {
                answer.complete("failed");
              }

              @Override
              public void onResponse(Call call, Response response) {
                response.close();
                answer.complete("answered");
              }
            });
    return answer;
  }

  public static String timedMemo() throws Exception {
    MEMO.run();
    return MEMO.get();
  }

  public static void letMemoEnd() {
    GO.release();
  }

  /**
   * Returns whether the future behind a Mono has been cancelled, once its subscription has ended.
   */
  public static boolean cancelsFuture(String how) {
    CompletableFuture<String> shared = new CompletableFuture<>();
    if (how.equals("subscriber")) {
      timedMono(shared).subscribe().dispose();
    } else {
      (how.equals("timeout") ? timedMono(shared) : cancellingMono(shared))
          .onErrorReturn("")
          .block();
    }
    return shared.isCancelled();
  }

  static Mono<String> timedMono(CompletableFuture<String> shared) {
    return Mono.fromFuture(shared).map(String::trim);
  }

  static Mono<String> cancellingMono(CompletableFuture<String> shared) {
    return Mono.fromFuture(shared);
  }

  /**
   * Returns what a socket says of being closed before and after a timeout, and what another says.
   */
  public static String closedStates() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket server = new ServerSocket(0, 5, loopback);
        Socket socket = new Socket(loopback, server.getLocalPort());
        Socket other = server.accept()) {
      boolean before = socket.isClosed();
      try {
        return timedRead(socket);
      } catch (IOException timeout) {
        return before + " " + socket.isClosed() + " " + other.isClosed();
      }
    }
  }

  static String timedRead(Socket socket) throws IOException {
    return "read " + socket.getInputStream().read();
  }
}
