package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.OwnFiles;
import dev.resilience.rules.FallbackSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Stores requests. The work is done on threads of the agent's, so that a caller's interrupt cannot
 * break it off half way, and a caller can leave a disk that hangs.
 */
public final class QueueWriter {
  /** Callers are turned away at once when this many writes have made no progress for a while. */
  private static final int STUCK_WRITES = 10;

  private static final long STUCK_NANOS = 1_000_000_000;

  /**
   * Copies a write's body, or returns null if it is longer than the limit. It may be asked several
   * times.
   */
  public interface Body {
    byte @Nullable [] copy(int limit) throws IOException;
  }

  private final Store store;
  private final Ledger ledger;
  private final long maxSize;
  private final Executor writers;

  /** Only the agent's threads change these two, so a caller that dies cannot leave them wrong. */
  private final AtomicInteger writing = new AtomicInteger();

  private volatile long progressAt;

  public QueueWriter(Environment environment, FallbackSettings.Queue settings) {
    store = new Store(settings.directory);
    ledger = new Ledger(store, settings.maxEntries, settings.maxSize);
    maxSize = settings.maxSize;
    writers = environment.threads.group("queue " + settings.directory);
  }

  /**
   * Returns once the request is on disk. If it throws, the request will never be delivered.
   *
   * @param rest makes the request from its body's length. Writing the body can add to the headers.
   */
  public Receipt add(Body body, IntFunction<StoredRequest> rest, HoldTime hold)
      throws NotQueuedException {
    if (writing.get() >= STUCK_WRITES && System.nanoTime() - progressAt > STUCK_NANOS) {
      throw stalled();
    }
    Submission submission = new Submission();
    try {
      StoredRequest request = rest.apply(submission.copyBody(body, maxSize));
      writers.execute(() -> write(submission, request, hold));
      return submission.await();
    } catch (IllegalArgumentException invalid) {
      throw new NotQueuedException("it is not a valid HTTP/1.1 request");
    } finally {
      submission.leave();
    }
  }

  private void write(Submission submission, StoredRequest request, HoldTime hold) {
    if (writing.get() == 0) {
      progressAt = System.nanoTime();
    }
    writing.incrementAndGet();
    try {
      byte[] body = submission.body();
      if (body != null) {
        store(submission, request, RequestFormat.encode(request, body), hold);
      }
    } catch (IOException e) {
      // The reason leaves out the draft's name, which would make each log line a new one.
      submission.setRefusal(NotQueuedException.describe(e).replaceAll("[0-9a-f]+\\.draft", ""));
    } finally {
      progressAt = System.nanoTime();
      writing.decrementAndGet();
      submission.end();
    }
  }

  private void store(Submission submission, StoredRequest request, byte[][] content, HoldTime hold)
      throws IOException {
    String targetKey = Store.keyOf(request.target());
    Path folder = store.folder(targetKey, Entry.State.WAITING);
    OwnFiles.createDirectories(folder);
    OwnFiles.createDirectories(History.folder(store));
    // The folder for what is set aside is made now, so that a full disk cannot block delivery.
    OwnFiles.createDirectories(store.folder(targetKey, Entry.State.REFUSED));
    if (!store.root.resolve(targetKey + ".lock").toFile().exists()) {
      Optional.ofNullable(store.tryLockTarget(targetKey)).ifPresent(LockedFile::close);
    }
    int size = Arrays.stream(content).mapToInt(part -> part.length).sum();
    String tag = Entry.tag(request.rule);
    Path draft = store.writeDraft(content);
    TargetStatus target = TargetStatus.read(store, targetKey);
    Receipt queued = null;
    boolean durable = false;
    try {
      try (LockedFile lock = store.lockLedger()) {
        long number = ledger.reserve(lock.content, size);
        Entry entry =
            new Entry(
                store, targetKey, number, System.currentTimeMillis(), tag, Entry.State.WAITING);
        CallSpan span = hold.span(target, System.nanoTime());
        History.record(entry, span);
        Receipt receipt = new Receipt(entry, span);
        if (!submission.tryDecide()) {
          throw stalled();
        }
        Files.move(draft, entry.file, StandardCopyOption.ATOMIC_MOVE);
        queued = receipt;
      }
      OwnFiles.sync(folder);
      durable = true;
    } finally {
      // A request that cannot be taken back is on its way, and its caller must not be told
      // otherwise.
      if (queued != null && (durable || !queued.withdraw())) {
        submission.setReceipt(queued);
      }
      if (queued == null) {
        draft.toFile().delete();
      }
    }
    if (target == TargetStatus.UNKNOWN) {
      DirectoryWatcher.wake();
    }
  }

  static NotQueuedException stalled() {
    return new NotQueuedException("the disk does not keep up");
  }
}
