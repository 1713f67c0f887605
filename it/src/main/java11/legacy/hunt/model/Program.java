package legacy.hunt.model;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** All that the application needs for one run of a scenario. */
public final class Program implements Serializable {
  private static final long serialVersionUID = 1;

  /** No other run of the hunt has this number. It is part of each class name, row and path. */
  public final int run;

  public final Setup setup;

  /** The workers, and at most one listener. */
  public final List<Step> roots;

  /** Steps that must all work once the faults have ended. */
  public final List<Step> probes;

  /** The addresses of each client's servers. */
  public final Map<Area, List<String>> addresses;

  /** The run's own classes, by name. */
  public final Map<String, byte[]> classes;

  public Program(
      int run,
      Setup setup,
      List<Step> roots,
      List<Step> probes,
      Map<Area, List<String>> addresses,
      Map<String, byte[]> classes) {
    this.run = run;
    this.setup = setup;
    this.roots = List.copyOf(roots);
    this.probes = List.copyOf(probes);
    this.addresses = Map.copyOf(addresses);
    this.classes = Map.copyOf(classes);
  }

  public static String serviceClass(int run, int service) {
    return "legacy.hunt.generated.Run" + run + "Service" + service;
  }

  public static String initializedClass(int run, Step step) {
    return "legacy.hunt.generated.Run" + run + "Settings" + step.id;
  }

  public List<String> addressesOf(Area area) {
    return Objects.requireNonNull(addresses.get(area));
  }

  public Stream<Step> steps() {
    return roots.stream().flatMap(Step::all);
  }
}
