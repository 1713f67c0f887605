package dev.resilience.agent.observe.view;

import dev.resilience.rules.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.CRC32;

/** Which rules are in force, and what is wrong with their file as it is now. It is immutable. */
public final class RulesInForce {
  static final RulesInForce NONE = new RulesInForce("", 0, Collections.emptyList());

  private static final int MOST_PROBLEMS = 50;

  /** The version is empty until a file has been accepted. */
  public final String version;

  final long sinceEpochMillis;

  /** The list is empty while the file is the one in force. */
  final List<String> problems;

  private RulesInForce(String version, long sinceEpochMillis, List<String> problems) {
    this.version = version;
    this.sinceEpochMillis = sinceEpochMillis;
    this.problems = problems;
  }

  /** The version is the CRC-32 of the content, so it is the same in every JVM that has the file. */
  RulesInForce accepting(byte[] content) {
    CRC32 checksum = new CRC32();
    checksum.update(content);
    String next = Long.toHexString(1L << 32 | checksum.getValue()).substring(1);
    long since = next.equals(version) ? sinceEpochMillis : System.currentTimeMillis();
    return new RulesInForce(next, since, NONE.problems);
  }

  RulesInForce refusing(List<Problem> found) {
    List<String> texts = new ArrayList<>();
    for (Problem problem : found.subList(0, Math.min(found.size(), MOST_PROBLEMS))) {
      texts.add(problem.toString());
    }
    return new RulesInForce(version, sinceEpochMillis, texts);
  }

  /** Whether the file on disk has been refused, so that earlier rules are in force. */
  public boolean isFileRejected() {
    return !problems.isEmpty();
  }
}
