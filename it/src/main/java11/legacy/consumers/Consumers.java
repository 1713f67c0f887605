package legacy.consumers;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** What the tests call. The properties "client" and "broker" say which broker it uses. */
public final class Consumers {
  private static final String ADDRESS = System.getProperty("broker");
  private static final Map<String, Handler> HANDLERS = new ConcurrentHashMap<>();
  private static final Map<String, List<AutoCloseable>> RUNNING = new ConcurrentHashMap<>();

  /** Something to do that may throw. */
  public interface Work {
    void run() throws Exception;
  }

  private Consumers() {}

  private static BrokerClient client() throws ReflectiveOperationException {
    return Class.forName(System.getProperty("client"))
        .asSubclass(BrokerClient.class)
        .getConstructor()
        .newInstance();
  }

  public static void send(String queue, List<String> bodies) throws Exception {
    client().send(ADDRESS, queue, bodies);
  }

  /** Starts one more consumer of the queue. */
  public static void start(String queue, String style, String url, String manner) throws Exception {
    Handler handler =
        HANDLERS.compute(
            queue,
            (key, old) ->
                old != null && RUNNING.containsKey(queue) ? old : new Handler(url, manner));
    RUNNING
        .computeIfAbsent(queue, key -> new CopyOnWriteArrayList<>())
        .add(client().consume(ADDRESS, queue, style, handler));
  }

  public static void stop(String queue) throws Exception {
    List<AutoCloseable> consumers = RUNNING.remove(queue);
    for (AutoCloseable consumer : consumers == null ? List.<AutoCloseable>of() : consumers) {
      consumer.close();
    }
  }

  /** Interrupts the thread that has last been given a message of the queue. */
  public static void interrupt(String queue) {
    Objects.requireNonNull(HANDLERS.get(queue)).thread.interrupt();
  }

  /** Stops the queue's consumers from a shutdown hook, and says so. */
  public static void stopAtExit(String queue) {
    Runtime.getRuntime()
        .addShutdownHook(
            background(
                () -> {
                  stop(queue);
                  System.out.println("stopped in good order");
                }));
  }

  public static List<String> failures(String queue) {
    return new ArrayList<>(Objects.requireNonNull(HANDLERS.get(queue)).failures);
  }

  public static List<String> notes(String queue) {
    return new ArrayList<>(Objects.requireNonNull(HANDLERS.get(queue)).notes);
  }

  /** Returns a thread that is ready to run the work. */
  public static Thread background(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (Exception ended) {
                System.out.println("a consumer ended with " + ended);
              }
            });
    thread.setDaemon(true);
    return thread;
  }

  /** Runs a loop on a thread of its own. Closing the result gives the signal, and joins it. */
  public static AutoCloseable loop(Work loop, Work signal) {
    Thread thread = background(loop);
    thread.start();
    return () -> {
      signal.run();
      thread.join();
    };
  }
}
