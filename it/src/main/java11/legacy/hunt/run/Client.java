package legacy.hunt.run;

import java.util.Map;
import legacy.hunt.model.Damage;
import legacy.hunt.model.Step;

/** Performs the steps of one area, for one run. */
public interface Client {
  /** Returns what the caller was told. The scope is that of the step's own execution. */
  String perform(Step step, Scope scope) throws Exception;

  /** Adds what is wrong just now, such as a connection that has not come back. */
  void inspect(Map<Damage, String> damage) throws Exception;

  void close() throws Exception;
}
