package dev.resilience.agent.runtime;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The application's methods and inbound paths that call one target, from a sample of its calls. It
 * keeps only text, so it holds no class loader.
 *
 * <p>The first call is always sampled. After that a target gets two samples a second, of which it
 * may save some for a burst, and all targets together get 0.2% of one processor.
 */
public final class Callers {
  private static final int MOST_CALLERS = 12;
  private static final int SAMPLES_A_SECOND = 2;
  private static final int MOST_SAVED_SAMPLES = 16;
  private static final int SECONDS_TO_HALVE_COUNTS = 60;

  /** A sample is paid for by this many times its duration without one. */
  private static final int PAUSE_FACTOR = 500;

  /** A sample that seems to take longer has loaded classes, or has lost the processor. */
  private static final long DEAREST_SAMPLE_NANOS = 1_000_000;

  /** How far the pauses may be put off, which allows for a burst of samples. */
  private static final long CREDIT_NANOS = 10_000_000_000L;

  /** The {@link System#nanoTime} at which the samples of all targets so far are paid for. */
  private static final AtomicLong PAID_AT = new AtomicLong(System.nanoTime());

  /** One method of the application, as it was called for one inbound path. */
  public static final class Caller {
    /** For example {@code com.shop.Stock.count}; null if only libraries were on the stack. */
    public final @Nullable String method;

    /** For example {@code GET /orders/*}; null outside a request that the agent has seen begin. */
    public final @Nullable String path;

    /** How many samples have found this caller. The number is halved each minute, down to 1. */
    public final int samples;

    Caller(@Nullable String method, @Nullable String path, int samples) {
      this.method = method;
      this.path = path;
      this.samples = samples;
    }

    @Override
    public String toString() {
      if (method == null) {
        return String.valueOf(path);
      }
      return path == null ? method : method + " (" + path + ")";
    }
  }

  /**
   * Every call reads this field, without a lock. A stale value costs a visit to the monitor, or
   * leaves out one sample.
   */
  private int savedSamples = MOST_SAVED_SAMPLES;

  // This object's monitor guards the fields below, and the writes to the one above.
  private boolean hasSampled;
  private int seconds;

  /** The most frequent caller comes first. The list is replaced, and never changed. */
  private volatile List<Caller> found = Collections.emptyList();

  /**
   * Is called on the caller's thread as a call begins. It throws nothing.
   *
   * @param called the name of the class whose method is called, which is not its own caller
   */
  public void onCall(@Nullable String called) {
    if (savedSamples > 0) {
      sample(called);
    }
  }

  /** Whether {@link #onCall} may take a sample now. */
  public boolean wantsSample() {
    return savedSamples > 0;
  }

  /** Returns at most twelve callers, the most frequent first. */
  public List<Caller> list() {
    return found;
  }

  /** Returns the methods alone, each once, the most frequent first. */
  public List<String> methods() {
    return distinct(found, true);
  }

  /** Returns the inbound paths alone, each once, the most frequent first. */
  public List<String> paths() {
    return distinct(found, false);
  }

  /** Returns the methods of these callers, or else their paths, each once. */
  public static List<String> distinct(List<Caller> callers, boolean ofMethods) {
    List<String> names = new ArrayList<>();
    for (Caller each : callers) {
      String name = ofMethods ? each.method : each.path;
      if (name != null && !names.contains(name)) {
        names.add(name);
      }
    }
    return names;
  }

  /** Is called once a second. */
  public synchronized void tick() {
    savedSamples = Math.min(MOST_SAVED_SAMPLES, savedSamples + SAMPLES_A_SECOND);
    if (++seconds % SECONDS_TO_HALVE_COUNTS == 0) {
      List<Caller> halved = new ArrayList<>(found);
      halved.replaceAll(each -> new Caller(each.method, each.path, (each.samples + 1) / 2));
      found = Collections.unmodifiableList(halved);
    }
  }

  private void sample(@Nullable String called) {
    try {
      long start = System.nanoTime();
      if (takeTurn(start)) {
        add(ApplicationFrames.innermostMethod(called), InboundPath.current());
        long pause = Math.min(System.nanoTime() - start, DEAREST_SAMPLE_NANOS) * PAUSE_FACTOR;
        long paid = PAID_AT.get();
        // First calls are sampled whatever is owed, so the debt is capped.
        long owed = Math.min(Math.max(0, paid - start) + pause, 2 * CREDIT_NANOS);
        PAID_AT.compareAndSet(paid, start + owed);
      }
    } catch (RuntimeException | VirtualMachineError | LinkageError noRoomOrNoAccess) {
      // The call matters more than its sample.
    }
  }

  private synchronized boolean takeTurn(long now) {
    if (hasSampled && (savedSamples <= 0 || PAID_AT.get() - now > CREDIT_NANOS)) {
      savedSamples = 0;
      return false;
    }
    hasSampled = true;
    savedSamples--;
    return true;
  }

  /**
   * When the list is full, a new caller takes the place of the rarest that was seen longest ago.
   */
  synchronized void add(@Nullable String method, @Nullable String path) {
    if (method == null && path == null) {
      return;
    }
    List<Caller> next = new ArrayList<>(found.size() + 1);
    int samples = 1;
    for (Caller each : found) {
      if (Objects.equals(each.method, method) && Objects.equals(each.path, path)) {
        samples += each.samples;
      } else if (next.size() < MOST_CALLERS - 1) {
        next.add(each);
      }
    }
    next.add(0, new Caller(method, path, samples));
    Collections.sort(next, new MostFrequentFirst());
    found = Collections.unmodifiableList(next);
  }

  /** This is no lambda, which the application's first call would have to link. */
  private static final class MostFrequentFirst implements Comparator<Caller> {
    @Override
    public int compare(Caller one, Caller other) {
      return Integer.compare(other.samples, one.samples);
    }
  }
}
