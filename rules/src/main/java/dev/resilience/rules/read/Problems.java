package dev.resilience.rules.read;

import dev.resilience.rules.Problem;
import dev.resilience.rules.schema.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.yaml.snakeyaml.nodes.Node;

/** Collects errors and warnings, each once, however many rules inherit or alias its cause. */
final class Problems {
  private static final int MOST = 1000;

  /** It is kept here because every part of the reader is given the problems. */
  final HeapAllowance heap;

  private final String file;
  private final SortedMap<String, Problem> errors = new TreeMap<>();
  private final SortedMap<String, Problem> warnings = new TreeMap<>();

  /** Counts repeats too, so that a reader can tell whether a part of the file had any error. */
  private int errorCount;

  Problems(String file) {
    this(file, Long.MAX_VALUE);
  }

  Problems(String file, long heapBytes) {
    this.heap = new HeapAllowance(heapBytes);
    this.file = file;
  }

  void error(Place place, String message) {
    errorCount++;
    add(errors, place, message);
  }

  void error(Node node, String message) {
    error(Place.of(node), message);
  }

  void warn(Place place, String message) {
    add(warnings, place, message);
  }

  private void add(Map<String, Problem> problems, Place place, String message) {
    if (problems.size() < MOST) {
      // Numbers of one width sort as text.
      String key = (1_000_000_000 + place.line) + ":" + (1_000_000_000 + place.column) + message;
      Problem problem = new Problem(file, place.line, place.column, Spelling.oneLine(message));
      if (problems.put(key, problem) == null) {
        heap.takeForProblem(message);
      }
    } else {
      problems.put(
          "last", new Problem(file, 0, 0, "only the first " + MOST + " problems are listed"));
    }
  }

  int errorCount() {
    return errorCount;
  }

  /** Whether no more errors are listed, so that a hint is not worth the work. */
  boolean isFull() {
    return errors.size() > MOST;
  }

  List<Problem> warnings() {
    return new ArrayList<>(warnings.values());
  }

  InvalidRulesException refusal() {
    return new InvalidRulesException(new ArrayList<>(errors.values()), false);
  }

  /** Lists the errors that were found before the reading had to stop, too. */
  InvalidRulesException refusalForLackOfHeap(long heapBytes) {
    String size = heapBytes < 10 << 20 ? (heapBytes >> 10) + " KB" : (heapBytes >> 20) + " MB";
    String message =
        "the file is too large for this JVM: reading it would take more than the "
            + size
            + " of heap that the agent may use, which is a quarter of the heap or half of what is"
            + " free; make the file smaller, or raise -Xmx";
    List<Problem> all = new ArrayList<>(errors.values());
    all.add(0, new Problem(file, 0, 0, message));
    return new InvalidRulesException(all, true);
  }

  InvalidRulesException refusal(Place place, String message) {
    error(place, message);
    return refusal();
  }

  /** Text from the file, fit for a message: short, and cut where a password may begin. */
  static String quote(String text) {
    int end = 0;
    while (end < Math.min(text.length(), 60) && ":@?;=/".indexOf(text.charAt(end)) < 0) {
      end++;
    }
    return "'" + text.substring(0, end) + (end < text.length() ? "...'" : "'");
  }
}
