package dev.resilience.agent.cli;

import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.kind.MethodPattern;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import dev.resilience.rules.schema.Spelling;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Validates a rules file, and prints each rule's settings.")
final class Check implements Subcommand {
  @Parameters(paramLabel = "FILE", description = "The rules file.")
  @SuppressWarnings("NullAway.Init")
  private Path file;

  @Option(
      names = {"--classpath", "--class-path", "-cp"},
      paramLabel = "PATH",
      description =
          "The application's jars, folders, WARs or Spring Boot jars. Lists the methods that each"
              + " rule would weave, and fails on a rule that matches none.")
  private @Nullable String classPath;

  private final List<String> findings = new ArrayList<>();

  @Override
  public void run(PrintWriter out, PrintWriter err)
      throws Failure, InvalidRulesException, IOException {
    RulesFile rules = RulesReader.read(file);
    try (ClassPath classes = classPath == null ? null : ClassPath.open(classPath, err)) {
      WovenMethods woven = classes == null ? null : new WovenMethods(rules, classes);
      for (Rule rule : rules.rules) {
        out.println(rule.name);
        rule.effective().forEach((key, value) -> out.println("  " + key + ": " + value));
        if (woven != null && rule.kind.isApplicationCode()) {
          list(rule, woven, out, err);
        }
        out.println();
      }
    }
    rules.warnings.forEach(warning -> err.println("warning: " + warning));
    if (!findings.isEmpty()) {
      throw new Failure(String.join(System.lineSeparator(), findings));
    }
    out.println("ok: " + rules.rules.size() + (rules.rules.size() == 1 ? " rule" : " rules"));
  }

  private void list(Rule rule, WovenMethods woven, PrintWriter out, PrintWriter err) {
    Set<String> methods = new TreeSet<>();
    Set<String> leftOut = new TreeSet<>();
    List<String> misses = new ArrayList<>();
    for (MethodPattern pattern : rule.selector.patterns(Kinds.METHOD)) {
      WovenMethods.Findings found = woven.of(pattern);
      Set<String> guarded = found.woven.isEmpty() ? found.whereImplemented : found.woven;
      methods.addAll(guarded);
      leftOut.addAll(found.leftOut);
      found.warnings.forEach(
          text -> err.println("warning: " + Spelling.oneLine(rule.name + ": " + text)));
      found.errors.forEach(text -> findings.add(Spelling.oneLine(rule.name + ": " + text)));
      if (guarded.isEmpty()) {
        String miss =
            rule.name + ": " + pattern + " matches no method: " + woven.whyNone(rule, pattern);
        misses.add(Spelling.oneLine(miss));
      }
    }
    methods.forEach(method -> out.println("  weaves " + Spelling.oneLine(method)));
    leftOut.removeAll(methods);
    leftOut.forEach(method -> out.println("  leaves out " + Spelling.oneLine(method)));
    if (methods.isEmpty()) {
      findings.addAll(misses);
    } else {
      misses.forEach(miss -> err.println("warning: " + miss));
    }
  }
}
