package legacy.hunt.run;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.LogManager;
import legacy.hunt.model.Program;
import legacy.hunt.model.Report;

/** What the hunt calls to take each run through its phases. */
public final class Applications {
  private static final Map<Integer, Application> RUNS = new ConcurrentHashMap<>();

  static {
    LogManager.getLogManager().reset(); // The pools would log each fault.
  }

  private Applications() {}

  /** Runs the program's workers to their end. */
  public static void work(Program program) throws Exception {
    Application application = new Application(program);
    RUNS.put(program.run, application);
    application.work();
  }

  public static Report recover(int run) throws Exception {
    return Objects.requireNonNull(RUNS.get(run)).recover();
  }

  public static void close(int run) throws Exception {
    Objects.requireNonNull(RUNS.remove(run)).close();
  }
}
