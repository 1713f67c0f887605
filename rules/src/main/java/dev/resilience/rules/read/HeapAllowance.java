package dev.resilience.rules.read;

import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts the heap that reading one file takes, before it is taken, and stops the reading at a
 * limit. The sizes are estimates on the high side, and include what the agent builds from a rule.
 */
final class HeapAllowance {
  /** For each byte of the file: the bytes, the text, and SnakeYAML's copy in code points. */
  private static final int FILE_BYTE = 12;

  private static final int YAML_NODE = 250;
  private static final int VALUE = 100;
  private static final int CHARACTER = 4;
  private static final int PATTERN = 800;
  private static final int PATTERN_CHARACTER = 12;

  /** The agent keeps a tree with a node for each segment of a pattern's path. */
  private static final int PATH_SEGMENT = 250;

  private static final int RULE = 1200;
  private static final int SECTION = 200;
  private static final int SETTING = 80;
  private static final int LIST_ENTRY = 48;
  private static final int PROBLEM = 400;

  private final long limit;
  private long taken;

  /** Ends the reading. It is no IllegalArgumentException, so no reader of a value catches it. */
  static final class ExceededException extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  HeapAllowance(long limit) {
    this.limit = limit;
  }

  /** No larger file can be read within that many bytes of heap. */
  static int largestFile(long limit) {
    return (int) Math.min(YamlDocument.MOST_BYTES, limit / FILE_BYTE);
  }

  void takeForFile(int bytes) {
    take((long) bytes * FILE_BYTE);
  }

  /** A %TAG directive can make each node's tag far longer than it is in the file. */
  void takeForNode(@Nullable String tag) {
    take(YAML_NODE + (tag == null ? 0 : (long) tag.length() * PATTERN_CHARACTER));
  }

  /** Is called for each use of a value, since an alias makes the reader build it again. */
  void takeForValue() {
    take(VALUE);
  }

  void takeForText(String text) {
    take((long) text.length() * CHARACTER);
  }

  void takeForPattern(String text) {
    take(PATTERN + (long) text.length() * PATTERN_CHARACTER + count(text, '/') * PATH_SEGMENT);
  }

  void takeForSplitting(String text) {
    take(count(text, ',') * VALUE);
  }

  void takeForProblem(String message) {
    take(PROBLEM + (long) message.length() * PATTERN_CHARACTER);
  }

  void takeForRule() {
    take(RULE);
  }

  /** Each rule and policy gets its own copy of all that it inherits. */
  void takeForCopy(@Nullable Object value) {
    if (value instanceof Block) {
      take(SECTION);
      for (Block.Entry entry : ((Block) value).entries.values()) {
        take(SETTING);
        takeForCopy(entry.value);
      }
    } else if (value instanceof Map) {
      takeForCopy(((Map<?, ?>) value).values());
    } else if (value instanceof Collection) {
      for (Object element : (Collection<?>) value) {
        take(LIST_ENTRY);
        takeForCopy(element);
      }
    }
  }

  private static long count(String text, char wanted) {
    long count = 0;
    for (int at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
      count++;
    }
    return count;
  }

  private void take(long bytes) {
    taken += bytes;
    if (taken > limit) {
      throw new ExceededException();
    }
  }
}
