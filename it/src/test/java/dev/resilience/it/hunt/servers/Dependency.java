package dev.resilience.it.hunt.servers;

import java.io.Closeable;
import java.util.List;
import java.util.Map;
import legacy.hunt.model.Report;

/** The servers of one area, for one run. */
public interface Dependency extends Closeable {
  /** What the application's client connects to. */
  List<String> addresses();

  /** The text for each placeholder that rules use for these servers. */
  Map<String, String> placeholders();

  Records records(Report report) throws Exception;
}
