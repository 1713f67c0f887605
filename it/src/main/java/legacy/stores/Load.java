package legacy.stores;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads that write through one client, and the record of what they were told. */
public final class Load {
  public static final String ACKNOWLEDGED = "acknowledged";
  public static final String REJECTED = "rejected";
  public static final String STOPPED = "stopped";
  public static final String FAILED = "failed";

  private static final Map<String, Load> BY_NAME = new ConcurrentHashMap<>();

  private final String name;
  private final StoreClient client;
  private final AtomicInteger ids = new AtomicInteger();
  private final Map<String, String> told = new ConcurrentHashMap<>();
  private final List<String> harm = new CopyOnWriteArrayList<>();
  private final List<Thread> writers = new CopyOnWriteArrayList<>();
  private volatile boolean ending;

  private Load(String name, StoreClient client) {
    this.name = name;
    this.client = client;
  }

  /** Makes a client. The name is how the other methods find it, and begins each of its ids. */
  public static void open(String name, String clientClass, int port) throws Exception {
    Class<? extends StoreClient> type = Class.forName(clientClass).asSubclass(StoreClient.class);
    BY_NAME.put(name, new Load(name, type.getConstructor(int.class).newInstance(port)));
  }

  /** Writes one new id, and returns what the caller was told. */
  public static String write(String name) {
    return named(name).writeNext();
  }

  public static void misuse(String name) throws Exception {
    named(name).client.misuse();
  }

  public static void begin(String name, int threads) {
    Load load = named(name);
    for (int i = 0; i < threads; i++) {
      Thread writer = new Thread(load::writeUntilTheEnd, name + "-writer-" + i);
      writer.setDaemon(true);
      load.writers.add(writer);
      writer.start();
    }
  }

  /** Returns how many writes have ended in this way so far. */
  public static int count(String name, String outcome) {
    return Collections.frequency(named(name).told.values(), outcome);
  }

  /** Waits for the writers, closes the client, and returns what was told about each id. */
  public static Map<String, String> end(String name) throws Exception {
    Load load = named(name);
    load.ending = true;
    for (Thread writer : load.writers) {
      writer.join();
    }
    load.client.close();
    return new HashMap<>(load.told);
  }

  /** Lists the wrong replies, uncaught exceptions and stray interrupts that the writers met. */
  public static List<String> harm(String name) {
    return new ArrayList<>(named(name).harm);
  }

  private static Load named(String name) {
    return Objects.requireNonNull(BY_NAME.get(name), name);
  }

  private void writeUntilTheEnd() {
    while (!ending) {
      writeNext();
      try {
        Thread.sleep(10);
      } catch (InterruptedException stray) {
        harm.add("an interrupt outlasted its call");
      }
    }
  }

  private String writeNext() {
    String id = name + "-" + ids.incrementAndGet();
    String outcome = ACKNOWLEDGED;
    try {
      client.write(id);
    } catch (Exception | Error thrown) {
      outcome = outcomeOf(thrown);
    }
    told.put(id, outcome);
    if (outcome.equals(ACKNOWLEDGED) && client instanceof StoreClient.Reading) {
      readBack(id);
    }
    return outcome;
  }

  private void readBack(String id) {
    try {
      String reply = ((StoreClient.Reading) client).read(id);
      if (!id.equals(reply)) {
        harm.add("the caller who asked for " + id + " got " + reply);
      }
    } catch (Exception | Error thrown) {
      outcomeOf(thrown);
    }
  }

  private String outcomeOf(Throwable thrown) {
    if (!client.catches(thrown)) {
      harm.add("no catch block takes " + thrown);
    }
    for (Throwable each = thrown; each != null; each = each.getCause()) {
      String message = String.valueOf(each.getMessage());
      if (message.contains("rejected the call")) {
        return REJECTED;
      }
      if (message.contains("stopped the call")) {
        return STOPPED;
      }
    }
    return FAILED;
  }
}
