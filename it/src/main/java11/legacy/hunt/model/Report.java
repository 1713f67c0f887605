package legacy.hunt.model;

import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The application's account of one run. */
public final class Report implements Serializable {
  private static final long serialVersionUID = 1;

  /** In the order in which they began. */
  public final List<Execution> executions;

  /** Each with its particulars. */
  public final Map<Damage, String> damage;

  public Report(Collection<Execution> executions, Map<Damage, String> damage) {
    this.executions = List.copyOf(executions);
    this.damage = Map.copyOf(damage);
  }
}
