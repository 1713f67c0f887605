package dev.resilience.rules.importer;

import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;

/** A rules file made from Resilience4j's or Hystrix's configuration. */
public final class Import {
  private static final int MOST_RULES = 2000;

  /** The rules file, in ASCII. The rules reader accepts it. */
  public final String text;

  /** One line on what the user has yet to do or read. */
  public final String summary;

  private Import(String text, String summary) {
    this.text = text;
    this.summary = summary;
  }

  /**
   * Imports one or more files, of which a later one beats an earlier one.
   *
   * @param profiles the active Spring profiles; empty for those that the files choose
   */
  public static Import of(List<Path> files, List<String> profiles, Application application)
      throws ImportException {
    Notes notes = new Notes();
    Profiles chosen = new Profiles(files, profiles, notes);
    String origin = String.join(", ", chosen.fileNames);
    Names sharedNames = new Names();
    List<Draft> drafts =
        new Resilience4jRules(chosen.configuration, application, sharedNames, notes).drafts();
    drafts.addAll(new HystrixRules(chosen.configuration, application, sharedNames, notes).drafts());
    application.noteOthers(notes);
    if (drafts.isEmpty()) {
      throw new ImportException(
          origin,
          "found no Resilience4j instance or config and no Hystrix key"
              + (notes.lines().isEmpty() ? "" : ". " + notes.lines().iterator().next()));
    }
    if (drafts.size() > MOST_RULES) {
      throw new ImportException(origin, "this makes more than 2,000 rules");
    }
    if (!application.equals(Application.UNKNOWN)
        && drafts.stream().allMatch(draft -> draft.methods.isEmpty())) {
      notes.add("No method on the class path has an annotation that can be imported.");
    }
    String active =
        chosen.active.equals(Collections.singleton("default"))
            ? ""
            : " with the profiles " + Notes.quote(String.join(", ", chosen.active));
    String text = new RulesText().write(origin + active, notes, drafts);
    try {
      RulesReader.parse(text);
    } catch (InvalidRulesException e) {
      throw new ImportException(
          origin, "the agent would refuse the imported rules: " + e.problems().get(0).message);
    }
    return new Import(text, summary(drafts, notes));
  }

  private static String summary(List<Draft> drafts, Notes notes) {
    return "rules: "
        + drafts.size()
        + ", with methods to fill in: "
        + drafts.stream().filter(draft -> draft.methods.isEmpty()).count()
        + ", that repeat failed calls: "
        + drafts.stream().filter(Draft::retries).count()
        + "; notes to read in the comments: "
        + (notes.lines().size()
            + drafts.stream().mapToInt(draft -> draft.notes.lines().size()).sum());
  }
}
