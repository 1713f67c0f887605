package dev.resilience.agent.observe.view;

import dev.resilience.agent.observe.json.Json;
import dev.resilience.rules.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.CRC32;

/**
 * Which rules are in force, and what is wrong with their file as it is now. This object's monitor
 * guards its state.
 */
public final class RulesInForce {
  private static final int MOST_PROBLEMS = 50;

  private String version = "";
  private long sinceEpochMillis;

  /** The list is empty while the file is the one in force. It is replaced, and never changed. */
  private List<String> problems = Collections.emptyList();

  /** The version is the CRC-32 of the content, so it is the same in every JVM that has the file. */
  public synchronized void accept(byte[] content) {
    CRC32 checksum = new CRC32();
    checksum.update(content);
    String next = Long.toHexString(1L << 32 | checksum.getValue()).substring(1);
    sinceEpochMillis = next.equals(version) ? sinceEpochMillis : System.currentTimeMillis();
    version = next;
    problems = Collections.emptyList();
  }

  public synchronized void refuse(List<Problem> found) {
    List<String> texts = new ArrayList<>();
    for (Problem problem : found.subList(0, Math.min(found.size(), MOST_PROBLEMS))) {
      texts.add(problem.toString());
    }
    problems = texts;
  }

  /** The version is empty until a file has been accepted. */
  public synchronized String version() {
    return version;
  }

  /** Whether the file on disk has been refused, so that earlier rules are in force. */
  public synchronized boolean isFileRejected() {
    return !problems.isEmpty();
  }

  synchronized void addTo(Json json) {
    json.add("rulesVersion", version)
        .add("rulesSinceEpochMillis", sinceEpochMillis)
        .add("rulesFileRejected", isFileRejected())
        .add("rulesProblems", problems);
  }
}
