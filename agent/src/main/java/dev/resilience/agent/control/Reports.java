package dev.resilience.agent.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.resilience.agent.guard.route.GuardedRule;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.observe.view.Overview;
import dev.resilience.agent.source.ReadingLimit;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Answers {@code status}, {@code suggest} and {@code discover}. It takes no lock that a reload
 * keeps, so a reload never holds it up.
 */
public final class Reports {
  private final Overview overview;
  private final Rulebook rulebook;
  private volatile @Nullable Accepted accepted;

  /** This says what is wrong with the file on disk. It is empty while that file is in force. */
  private volatile String refusal = "";

  /** Only the thread that answers questions uses the mailbox. */
  private @Nullable Mailbox mailbox;

  /** A file with the rules that came from it. */
  private static final class Accepted {
    final String file;
    final byte[] content;
    final List<GuardedRule> rules;

    /**
     * The evidence is null until the first reload, so that the agent's start does not load its
     * class.
     */
    final @Nullable Evidence evidence;

    Accepted(String file, byte[] content, List<GuardedRule> rules, @Nullable Evidence evidence) {
      this.evidence = evidence;
      this.file = file;
      this.content = content;
      this.rules = rules;
    }

    Evidence evidence() {
      return evidence == null ? Evidence.NONE : evidence;
    }
  }

  public Reports(Overview overview) {
    this.overview = overview;
    this.rulebook = overview.rulebook;
  }

  /** Notes the content from which the rulebook has just taken its rules. */
  public void accepted(String file, byte[] content) {
    overview.rules.accept(content);
    Accepted before = accepted;
    List<GuardedRule> rules = rulebook.rules();
    Evidence evidence = null;
    try {
      evidence = before == null ? null : before.evidence().afterReload(before.rules, rules);
    } catch (RuntimeException | OutOfMemoryError fault) {
      rulebook.environment.events.fault("suggest", fault); // The reload goes on without it.
    }
    accepted = new Accepted(file, content, rules, evidence);
    refusal = "";
  }

  public void refused(String file, InvalidRulesException invalid) {
    overview.rules.refuse(invalid.problems());
    refusal = file + " was refused as it is now:\n" + invalid.getMessage() + "\n";
  }

  /** Says which rules are in force. */
  public String heading() {
    Accepted current = accepted;
    if (current == null) {
      return "unprotected: " + refusal;
    }
    String count = current.rules.size() + (current.rules.size() == 1 ? " rule" : " rules");
    String stale = refusal.isEmpty() ? "" : "these are the last good rules: " + refusal;
    return "protecting with " + count + " from " + current.file + "\n" + stale;
  }

  /** Answers the questions that wait. One thread calls it several times a second. */
  public void answerQuestions() {
    if (mailbox == null) {
      mailbox = Mailbox.ofThisJvm();
    }
    for (String question : mailbox.questions()) {
      if (question.endsWith(".status")) {
        mailbox.answer(question, this::status);
      } else if (question.endsWith(".suggest")) {
        mailbox.answer(question, noFormat -> suggest(ReadingLimit.now()));
      } else if (question.endsWith(".discover")) {
        mailbox.answer(question, this::discover);
      }
    }
  }

  private Answer discover(String format) {
    DiscoverReport report = new DiscoverReport(rulebook);
    return Answer.ok(format.equals("json") ? report.json() : report.text());
  }

  private Answer status(String format) {
    if (accepted == null) {
      return Answer.failed(heading().trim());
    }
    if (format.equals("json")) {
      return Answer.ok(overview.guards() + "\n");
    }
    String version = "rules version " + overview.rules.version() + "\n";
    return Answer.ok(heading() + version + StatusTable.of(rulebook));
  }

  /** Sizing reads the rules in the application's heap, so it has the same limit as a reload. */
  Answer suggest(long heapBytes) {
    Accepted current = accepted;
    if (current == null) {
      return Answer.failed(heading().trim());
    }
    try {
      Path file = Paths.get("rules.yml");
      RulesReader.read(file, current.content, heapBytes); // Suggestion's own reading has no limit.
      String rules = Suggestion.of(current.content, current.rules, current.evidence());
      // The agent checks the rules, since only this JVM can fill in their placeholders.
      RulesReader.read(file, rules.getBytes(UTF_8), heapBytes);
      return Answer.ok(rules);
    } catch (InvalidRulesException invalid) {
      return Answer.failed(
          invalid.lackedHeap()
              ? "the application has too little free heap to size so many rules; try again later"
              : "the sized rules would not be valid:\n" + invalid.getMessage());
    }
  }
}
