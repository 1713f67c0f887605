package legacy.hosts;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** One call for each way in which a method rule acts. */
public final class Orders {
  private static final ThreadLocal<String> user = new InheritableThreadLocal<>();

  private Orders() {}

  interface Prices {
    String quote(AtomicInteger runs) throws IOException;
  }

  static final class FlakyPrices implements Prices {
    @Override
    public String quote(AtomicInteger runs) throws IOException {
      if (runs.incrementAndGet() < 3) {
        throw new IOException("no quote");
      }
      return "quoted in run " + runs;
    }
  }

  /** A value of the application's own class, which holds its loader. */
  static final class Stock {
    final AtomicBoolean down = new AtomicBoolean();

    Stock count() {
      if (down.get()) {
        throw new IllegalStateException("no count");
      }
      return this;
    }
  }

  public static String quote() throws IOException {
    return new FlakyPrices().quote(new AtomicInteger());
  }

  public static String quoteLater() {
    return later(new AtomicInteger()).join();
  }

  static CompletableFuture<String> later(AtomicInteger runs) {
    CompletableFuture<String> quote = new CompletableFuture<>();
    if (runs.incrementAndGet() < 3) {
      quote.completeExceptionally(new IOException("no quote"));
    } else {
      quote.complete("quoted in run " + runs);
    }
    return quote;
  }

  public static String suggest() {
    return "personal";
  }

  static String bestSellers() {
    return "best sellers";
  }

  public static boolean countsWhileDown() {
    Stock stock = new Stock();
    Stock before = stock.count();
    stock.down.set(true);
    return stock.count() == before;
  }

  /** A pool's thread that inherited this caller's user would show it to every later caller. */
  public static String thread() {
    user.set("alice");
    try {
      return pooled();
    } finally {
      user.remove();
    }
  }

  static String pooled() {
    return Thread.currentThread().getName() + " as " + user.get();
  }

  public static int read(int port) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.getInputStream().read();
    }
  }
}
