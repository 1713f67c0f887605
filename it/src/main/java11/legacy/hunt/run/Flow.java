package legacy.hunt.run;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import legacy.hunt.model.Answers;
import legacy.hunt.model.Damage;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Step;
import org.jspecify.annotations.Nullable;

/** Performs the steps that need no server: threads, locks, catch blocks and the work itself. */
final class Flow implements Client {
  private static final int MEET_MILLIS = 700;

  private final Application application;
  private final ReentrantLock mutex = new ReentrantLock();
  private final CountDownLatch meeting = new CountDownLatch(2);
  private final @Nullable FileChannel file;

  Flow(Application application) throws IOException {
    this.application = application;
    boolean writes = application.program.steps().anyMatch(step -> step.kind == Kind.FILE_WRITE);
    file =
        writes
            ? FileChannel.open(
                Path.of("journal-" + application.program.run),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)
            : null;
  }

  @Override
  public String perform(Step step, Scope scope) throws Exception {
    switch (step.kind) {
      case WORKER:
        step.body.forEach(job -> runJob(job, scope));
        return Answers.DONE;
      case FORK:
        return Threads.await(Threads.start(() -> application.run(step.body, scope.on(null))));
      case CATCH:
        try {
          return application.run(step.body, scope);
        } catch (Exception swallowed) {
          return "swallowed";
        }
      case FINALLY:
        return application.run(step.body, scope);
      case MUTEX:
        mutex.lockInterruptibly();
        try {
          return application.run(step.body, scope);
        } finally {
          mutex.unlock();
        }
      case WORK:
        return work(step);
      case STUBBORN_WORK:
        try {
          return work(step);
        } catch (InterruptedException interrupted) {
          Thread.currentThread().interrupt();
          return "interrupted";
        }
      case FILE_WRITE:
        return "wrote " + Objects.requireNonNull(file).write(ByteBuffer.allocate(1), 0);
      case MEET:
        meeting.countDown();
        return meeting.await(MEET_MILLIS, TimeUnit.MILLISECONDS) ? "met" : "alone";
      default:
        throw new AssertionError(step.kind);
    }
  }

  private void runJob(Step job, Scope scope) {
    application.tryToRun(job, scope);
    if (Thread.interrupted()
        && application.program.steps().noneMatch(step -> step.fault == Fault.INTERRUPT)) {
      application.note(Damage.INTERRUPT_LEFT, "after step " + job.id);
    }
  }

  private String work(Step step) throws InterruptedException {
    switch (application.strikes.next(step)) {
      case SLOW:
        Thread.sleep(Fault.DELAY_MILLIS);
        return Answers.DONE;
      case EXCEPTION:
        throw new IllegalStateException("the work failed");
      case STACK_OVERFLOW:
        return "depth " + descend(Long.MAX_VALUE);
      case OUT_OF_MEMORY:
        return "length " + new long[Integer.MAX_VALUE].length;
      case INTERRUPT:
        Thread.currentThread().interrupt();
        return Answers.DONE;
      default:
        return Answers.DONE;
    }
  }

  private static long descend(long levels) {
    return levels == 0 ? 0 : 1 + descend(levels - 1);
  }

  @Override
  public void inspect(Map<Damage, String> damage) {
    if (mutex.isLocked()) {
      damage.put(Damage.MUTEX_HELD, mutex.toString());
    }
    if (file != null && !file.isOpen()) {
      damage.put(Damage.FILE_CLOSED, "the workers' file channel is closed");
    }
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
