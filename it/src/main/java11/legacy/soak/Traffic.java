package legacy.soak;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import legacy.http.Apache4Driver;
import legacy.http.Apache5AsyncDriver;
import legacy.http.Apache5Driver;
import legacy.http.Ask;
import legacy.http.Driver;
import legacy.http.JdkDriver;
import legacy.http.OkHttpDriver;
import legacy.http.UrlConnectionDriver;
import org.jspecify.annotations.Nullable;

/**
 * A seeded mix of calls, in rounds. The threads, clients and pool last for the whole run, and
 * nothing else is kept between rounds, so what grows is not the application's.
 */
public final class Traffic {
  private static final int THREADS = 12;
  private static final int PAUSE_MILLIS = 100;
  private static final List<Class<?>> CLIENTS =
      List.of(
          JdkDriver.class,
          JdkDriver.Async.class,
          UrlConnectionDriver.class,
          Apache4Driver.Built.class,
          Apache5Driver.class,
          Apache5AsyncDriver.class,
          OkHttpDriver.class,
          OkHttpDriver.Enqueuing.class);

  private static @Nullable Traffic running;

  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
  private final Prices prices = new Prices();
  private final List<String> servers;
  private final Books books;

  private Traffic(List<String> servers, String database) {
    this.servers = servers;
    books = new Books(database);
  }

  public static synchronized void open(List<String> servers, String database) {
    running = new Traffic(servers, database);
  }

  /** Returns once every call has ended, with the kind, subject and outcome of each, tab by tab. */
  public static List<String> round(long seed, long millis) throws Exception {
    Traffic traffic = running();
    long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    Random seeds = new Random(seed);
    List<Callable<List<String>>> workers = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      Random random = new Random(seeds.nextLong());
      String name = seed + "-" + i;
      workers.add(() -> traffic.work(name, random, end));
    }
    List<String> calls = new ArrayList<>();
    for (Future<List<String>> worker : traffic.threads.invokeAll(workers)) {
      calls.addAll(worker.get());
    }
    return calls;
  }

  public static int lentConnections() {
    return running().books.lentConnections();
  }

  /** Heap after a full collection in KB, threads, descriptors, classes and CPU milliseconds. */
  public static List<Long> resources() {
    ManagementFactory.getMemoryMXBean().gc();
    UnixOperatingSystemMXBean system =
        (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    return List.of(
        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1024,
        (long) ManagementFactory.getThreadMXBean().getThreadCount(),
        system.getOpenFileDescriptorCount(),
        (long) ManagementFactory.getClassLoadingMXBean().getLoadedClassCount(),
        TimeUnit.NANOSECONDS.toMillis(system.getProcessCpuTime()));
  }

  private static synchronized Traffic running() {
    return Objects.requireNonNull(running);
  }

  /** A stray interrupt ends the pause with an exception, and so fails the round. */
  private List<String> work(String name, Random random, long end) throws InterruptedException {
    List<String> calls = new ArrayList<>();
    while (System.nanoTime() - end < 0) {
      calls.add(call(name + "-" + calls.size(), random));
      Thread.sleep(PAUSE_MILLIS);
    }
    return calls;
  }

  private String call(String id, Random random) {
    String client = CLIENTS.get(random.nextInt(CLIENTS.size())).getName();
    String server = servers.get(random.nextInt(servers.size()));
    int roll = random.nextInt(100);
    String item = "item " + roll;
    String price = "price " + roll;
    switch (random.nextInt(16)) {
      case 0:
        return record("search", item, () -> get(client, server + "/search?" + roll));
      case 1:
        return record("stock", item, () -> get(client, server + "/stock?" + roll));
      case 2:
      case 3:
        return record("charge", id, () -> Driver.send(client, Ask.post(server + "/charge", id)));
      case 4:
        return record("order", id, () -> Driver.send(client, Ask.post(server + "/order", id)));
      case 5:
        return record(
            "checkout", id, () -> prices.checkout(client, Ask.post(server + "/charge", id)));
      case 6:
        return record("query", id, () -> books.echo(id));
      case 7:
        return record("entry", id, () -> books.enter(id));
      case 8:
        return record("transfer", id, () -> books.transfer(id));
      case 9:
        return record("blocking", price, () -> prices.blocking(roll));
      case 10:
        return record("pooled", price, () -> prices.pooled(roll));
      case 11:
        return record("later", price, () -> prices.later(roll).get());
      case 12:
        return record("seasonal", price, () -> prices.seasonal(roll));
      default:
        return record("item", item, () -> get(client, server + "/item?" + roll));
    }
  }

  private static String get(String client, String url) throws Exception {
    return Driver.send(client, Ask.get(url));
  }

  private static String record(String kind, String subject, Callable<String> call) {
    String outcome;
    try {
      outcome = call.call();
    } catch (Exception e) {
      Throwable thrown = e instanceof ExecutionException ? e.getCause() : e;
      outcome = describe(Objects.requireNonNull(thrown));
    }
    return kind + "\t" + subject + "\t" + outcome;
  }

  private static String describe(Throwable thrown) {
    boolean expected =
        thrown instanceof IOException
            || thrown instanceof SQLException
            || String.valueOf(thrown.getMessage()).matches("no price|resilience: .*");
    return expected ? "threw " + thrown.getClass().getName() : "unexpected " + thrown;
  }
}
