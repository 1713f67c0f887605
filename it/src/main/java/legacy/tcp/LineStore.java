package legacy.tcp;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import legacy.stores.StoreClient;

/** A home-made client with a pool, which takes a connection back unless it is closed or broken. */
public final class LineStore implements StoreClient.Reading {
  private final int port;
  private final Queue<Line> idle = new ConcurrentLinkedQueue<>();

  public LineStore(int port) {
    this.port = port;
  }

  @Override
  public void write(String id) throws IOException {
    ask("PUT " + id);
  }

  @Override
  public String read(String id) throws IOException {
    return ask(id);
  }

  @Override
  public void misuse() throws IOException {
    ask("ERROR no such command");
  }

  private String ask(String question) throws IOException {
    Line line = idle.poll();
    line = line != null ? line : new Line("127.0.0.1", port, false);
    String answer;
    try {
      answer = line.ask(question);
    } catch (SocketTimeoutException late) {
      // Many old pools lend the connection again, which is safe only if the agent has closed it.
      idle.add(line);
      throw late;
    } catch (IOException broken) {
      line.close();
      throw broken;
    }
    idle.add(line);
    if (answer.startsWith("ERROR")) {
      throw new IOException(answer);
    }
    return answer;
  }

  @Override
  public boolean catches(Throwable thrown) {
    return thrown instanceof IOException;
  }

  @Override
  public void close() throws IOException {
    for (Line line : idle) {
      line.close();
    }
  }
}
