package legacy.consumers;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Makes one GET for each message, and throws unless that succeeds. */
public final class Handler {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** What went wrong, each as the message's body, a colon and the exception's text. */
  final List<String> failures = new CopyOnWriteArrayList<>();

  /** What the consumer has seen of its broker, such as a rebalance. */
  final List<String> notes = new CopyOnWriteArrayList<>();

  /** The thread that has last been given a message. */
  volatile Thread thread = Thread.currentThread();

  private final String url;
  private final String manner;

  /** The manner is "blocking", "async", "enqueued" or "inTransaction". */
  Handler(String url, String manner) {
    this.url = url;
    this.manner = manner;
  }

  public void handle(String body) {
    thread = Thread.currentThread();
    HttpRequest request = HttpRequest.newBuilder(URI.create(url)).header("Message", body).build();
    try {
      if (manner.equals("async")) {
        HTTP.sendAsync(request, BodyHandlers.discarding())
            .thenAccept(Handler::check)
            .exceptionally(
                failure -> {
                  failures.add(body + ": " + failure);
                  return null;
                });
      } else if (manner.equals("enqueued")) {
        EnqueuedCall.begin(url, body, failures);
      } else if (manner.equals("inTransaction")) {
        sendInTransaction(request);
      } else {
        check(HTTP.send(request, BodyHandlers.discarding()));
      }
    } catch (IOException | InterruptedException | SQLException | RuntimeException failure) {
      failures.add(body + ": " + failure);
      throw new IllegalStateException(failure);
    }
  }

  /** Returns false where {@link #handle} would throw. */
  public boolean tryToHandle(String body) {
    try {
      handle(body);
      return true;
    } catch (IllegalStateException noted) {
      return false;
    }
  }

  public void note(String event) {
    notes.add(event);
  }

  private static void sendInTransaction(HttpRequest request)
      throws SQLException, IOException, InterruptedException {
    try (Connection database = DriverManager.getConnection("jdbc:h2:mem:;DB_CLOSE_DELAY=0");
        Statement statement = database.createStatement()) {
      statement.execute("create table work(id int)");
      database.setAutoCommit(false);
      statement.executeUpdate("insert into work values (1)");
      check(HTTP.send(request, BodyHandlers.discarding()));
      database.commit();
    }
  }

  private static void check(HttpResponse<?> response) {
    if (response.statusCode() != 200) {
      throw new IllegalStateException("HTTP " + response.statusCode());
    }
  }
}
