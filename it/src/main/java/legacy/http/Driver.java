package legacy.http;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Uses one HTTP client as an application would. An answer is "status body", and then "[kind]" if a
 * fallback gave it.
 *
 * @param <C> the client object
 */
public abstract class Driver<C> {
  static final String FALLBACK = "Resilience-Fallback";

  private static final Map<String, Driver<?>> DRIVERS = new ConcurrentHashMap<>();
  private static final Map<String, Runnable> CANCELS = new ConcurrentHashMap<>();

  /** Who is logged in, for interceptors and the like to read. */
  static volatile String user = "";

  private static volatile Proxy proxyOfUser = Proxy.NO_PROXY;
  private static volatile @Nullable Callable<String> forInitializer;

  /** Chooses the proxy of the user who is logged in. */
  static final ProxySelector BY_USER =
      new ProxySelector() {
        @Override
        public List<Proxy> select(URI uri) {
          return Collections.singletonList(proxyOfUser);
        }

        @Override
        public void connectFailed(URI uri, SocketAddress proxy, IOException failure) {}
      };

  private final Map<String, C> clients = new ConcurrentHashMap<>();

  abstract C newClient(Ask ask);

  abstract String send(C client, Ask ask) throws Exception;

  /** Sends a request through the driver of this class name. */
  public static String send(String driver, Ask ask) throws Exception {
    if (ask.thread != null) {
      Thread.currentThread().setName(ask.thread);
    }
    user = ask.user;
    proxyOfUser = ask.proxy();
    Driver<?> known = DRIVERS.get(driver);
    if (known == null) {
      DRIVERS.putIfAbsent(
          driver, Class.forName(driver).asSubclass(Driver.class).getConstructor().newInstance());
    }
    try {
      return Objects.requireNonNull(DRIVERS.get(driver)).send(ask);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Exception ? (Exception) e.getCause() : e;
    }
  }

  /** The same, for a {@code method} rule to name. */
  public static String sendInMethod(String driver, Ask ask) throws Exception {
    return send(driver, ask);
  }

  /** Sends a second request from a finally block, for a {@code method} rule to name. */
  public static String sendAndCleanUp(String driver, Ask work, Ask cleanUp) throws Exception {
    try {
      return send(driver, work);
    } finally {
      send(driver, cleanUp);
    }
  }

  /** Sends two requests from a static initializer. That can be done once in a JVM. */
  public static String sendInInitializer(String driver, Ask first, Ask second) {
    forInitializer = () -> send(driver, first) + ", " + send(driver, second);
    return Initialized.ANSWERS;
  }

  private static final class Initialized {
    static final String ANSWERS;

    static {
      try {
        ANSWERS = Objects.requireNonNull(forInitializer).call();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** Cancels the latest request to this URL, in the client's own way. */
  public static void cancel(String url) {
    Objects.requireNonNull(CANCELS.get(url)).run();
  }

  private String send(Ask ask) throws Exception {
    return send(clients.computeIfAbsent(ask.setup(), key -> newClient(ask)), ask);
  }

  static void cancelledBy(Ask ask, Runnable cancel) {
    CANCELS.put(ask.url, cancel);
  }

  static String answer(int status, @Nullable String fallback, @Nullable InputStream body)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    copy(body, bytes);
    return (status + " " + bytes.toString("UTF-8")).trim()
        + (fallback == null ? "" : " [" + fallback + "]");
  }

  static void copy(@Nullable InputStream body, OutputStream bytes) throws IOException {
    try (InputStream in = body) {
      byte[] buffer = new byte[1024];
      for (int count = in == null ? -1 : in.read(buffer);
          in != null && count >= 0;
          count = in.read(buffer)) {
        bytes.write(buffer, 0, count);
      }
    }
  }
}
