package dev.resilience.agent.clients.http.queue;

import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.FallbackGate;
import dev.resilience.agent.guard.Threads;
import dev.resilience.rules.FallbackSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Stores requests. The work is done on threads of the agent's, so that a caller's interrupt cannot
 * break it off half way, and a caller can leave a disk that hangs.
 */
public final class Intake {
  private static final int WRITERS = 4;
  private static final int MAX_WAITING = 1000;
  private static final long PATIENCE_NANOS = 10_000_000_000L;

  private final Environment environment;
  private final Store store;
  private final Ledger ledger;
  private final FallbackGate gate = new FallbackGate();
  private final ThreadPoolExecutor writers =
      new ThreadPoolExecutor(
          WRITERS,
          WRITERS,
          2,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_WAITING),
          Threads.named("queue-writer"));

  public Intake(Environment environment, FallbackSettings.Queue settings) {
    this.environment = environment;
    store = new Store(settings.directory);
    ledger = new Ledger(store, settings.maxEntries, settings.maxSize);
    writers.allowCoreThreadTimeOut(true);
  }

  /** Returns once the request is on disk. If it throws, the request will never be delivered. */
  public void add(StoredRequest request) throws NotQueuedException {
    if (!gate.tryEnter(environment.now())) {
      throw stalled();
    }
    // Taken by whichever comes first: the writer to put the request in line, or its caller to
    // leave.
    AtomicBoolean decided = new AtomicBoolean();
    CompletableFuture<Optional<NotQueuedException>> refusal = new CompletableFuture<>();
    Future<?> timer =
        environment.schedule(
            PATIENCE_NANOS,
            () -> {
              if (decided.compareAndSet(false, true)) {
                refusal.complete(Optional.of(stalled()));
              }
            });
    try {
      writers.execute(environment.contained(() -> write(request, decided, refusal)));
      Optional<NotQueuedException> refused = refusal.join(); // It keeps an interrupt for later.
      if (refused.isPresent()) {
        throw refused.get();
      }
    } catch (RejectedExecutionException tooMany) {
      throw stalled();
    } finally {
      gate.leave(environment.now(), timer.cancel(false));
    }
  }

  private void write(
      StoredRequest request,
      AtomicBoolean decided,
      CompletableFuture<Optional<NotQueuedException>> refusal) {
    NotQueuedException refused = new NotQueuedException("it could not be written");
    try {
      if (!decided.get()) {
        store(request, decided);
        refused = null;
      }
    } catch (IOException e) {
      refused = new NotQueuedException(reason(e));
    } finally {
      refusal.complete(Optional.ofNullable(refused));
    }
  }

  /** Without the draft's name, which would make each log line a new one. */
  private static String reason(IOException failure) {
    return OwnFiles.describe(failure).replaceAll("[0-9a-f]+\\.draft", "");
  }

  private void store(StoredRequest request, AtomicBoolean decided) throws IOException {
    byte[] content = RequestFormat.encode(request);
    String lane = Store.lane(request.target());
    Path line = store.folder(lane, Entry.State.WAITING);
    OwnFiles.createDirectories(line);
    // Made now, since a disk that has filled up must not keep the line from draining.
    OwnFiles.createDirectories(store.folder(lane, Entry.State.REFUSED));
    if (!store.root.resolve(lane + ".lock").toFile().exists()) {
      Optional.ofNullable(store.tryLockLane(lane)).ifPresent(LockedFile::close);
    }
    Path draft = Drafts.write(store, content);
    Entry entry;
    try (LockedFile lock = store.lockLedger()) {
      long number = ledger.reserve(lock.content, content.length);
      entry =
          new Entry(
              line,
              lane,
              number,
              System.currentTimeMillis(),
              Entry.tag(request.rule),
              Entry.State.WAITING);
      if (!decided.compareAndSet(false, true)) {
        throw stalled();
      }
      Files.move(draft, entry.file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      draft.toFile().delete();
    }
    try {
      OwnFiles.sync(line);
    } catch (IOException notDurable) {
      // If it cannot be taken back, it is on its way, and its caller must not be told otherwise.
      if (entry.file.toFile().delete()) {
        throw notDurable;
      }
    }
  }

  private static NotQueuedException stalled() {
    return new NotQueuedException("the disk does not keep up");
  }
}
