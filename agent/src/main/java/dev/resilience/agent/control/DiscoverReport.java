package dev.resilience.agent.control;

import dev.resilience.agent.discovery.Dependencies;
import dev.resilience.agent.discovery.Dependency;
import dev.resilience.agent.discovery.RulesToPaste;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.observe.json.Json;
import dev.resilience.agent.peers.Coverage;
import dev.resilience.agent.peers.Peers;
import dev.resilience.agent.runtime.Callers.Caller;
import dev.resilience.rules.schema.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What {@code discover} prints: each dependency with its callers, and then rules to paste. */
final class DiscoverReport {
  private static final String HEADINGS = "TARGET WHAT RULE OPEN CONNECTS CALLS SENT RECEIVED";

  private final List<Dependency> dependencies;
  private final String rules;
  private final List<String> notes = new ArrayList<>();

  DiscoverReport(Rulebook rulebook) {
    dependencies = Dependencies.all(rulebook);
    rules =
        RulesToPaste.of(
            dependencies,
            rulebook.rules().stream().map(active -> active.rule.name).collect(Collectors.toSet()));
    if (!Peers.ALL.isWatching()) {
      notes.add(
          "no rule is for outgoing calls, so sockets are not watched and only open connections are"
              + " found; add such a rule in shadow mode, as init does");
    }
    if (Peers.ALL.hasLeftSomeOut()) {
      notes.add("this JVM has more peers than the agent keeps, so the least used are left out");
    }
  }

  String text() {
    List<List<String>> rows = new ArrayList<>();
    rows.add(Arrays.asList(HEADINGS.split(" ", -1)));
    dependencies.forEach(each -> rows.add(row(each)));
    List<String> lines = Columns.align(rows);
    StringBuilder text = new StringBuilder();
    text.append(dependencies.isEmpty() ? "no outgoing connection so far" : lines.get(0));
    text.append('\n');
    for (int i = 0; i < dependencies.size(); i++) {
      text.append(lines.get(i + 1)).append('\n');
      for (String detail : details(dependencies.get(i))) {
        text.append("    ").append(Spelling.oneLine(detail)).append('\n');
      }
    }
    notes.forEach(note -> text.append("note: ").append(note).append('\n'));
    if (rules.contains("rules:\n")) {
      text.append(
          "\n# Check the timeouts, then add the lines below 'rules:' to the end of your rules.\n");
    } else if (!rules.isEmpty()) {
      text.append('\n');
    }
    return text.append(rules).toString();
  }

  private static List<String> row(Dependency each) {
    return Arrays.asList(
        Spelling.oneLine(each.target),
        each.what == null ? "-" : each.what + (each.isGuess ? "?" : ""),
        each.rule == null ? "none" : each.rule,
        String.valueOf(each.openConnections),
        String.valueOf(each.connects),
        each.calls < 0 ? "-" : String.valueOf(each.calls),
        size(each.bytesSent),
        size(each.bytesReceived));
  }

  private static String size(long bytes) {
    if (bytes < 1000) {
      return bytes == 0 ? "-" : bytes + "B";
    }
    int thousands = (int) Math.log10((double) bytes) / 3;
    return String.format(
        Locale.ROOT, "%.1f%cB", bytes / Math.pow(1000, thousands), " kMGTPE".charAt(thousands));
  }

  private static List<String> details(Dependency each) {
    List<String> lines = new ArrayList<>();
    for (Caller caller : each.callers()) {
      lines.add("called by " + caller);
    }
    if (each.rule == null && each.shadowRule != null) {
      lines.add("only watched, by the shadow rule " + each.shadowRule);
    }
    if (each.rule == null && each.offRule != null) {
      lines.add("left alone by the rule " + each.offRule + ", which is off");
    }
    if (each.isPartlyCovered) {
      lines.add("also called without blocking, which the rule " + each.rule + " does not guard");
    }
    String client = unsupportedClient(each);
    if (client != null) {
      String name = client.isEmpty() ? "" : ": " + client;
      lines.add("through a client that " + each.what + " rules do not guard" + name);
    }
    return lines;
  }

  /** A client counts as unsupported only if its protocol has a kind of rule. */
  private static @Nullable String unsupportedClient(Dependency each) {
    return Coverage.kindOf(each.what) == null ? null : each.unsupportedClient;
  }

  String json() {
    Json json = new Json().addEach("dependencies", dependencies, DiscoverReport::json);
    return json.add("rules", rules).add("notes", notes) + "\n";
  }

  private static Json json(Dependency each) {
    int colon = each.target.lastIndexOf(':');
    return new Json()
        .add("target", each.target)
        .add("host", each.target.substring(0, colon))
        .add("port", Long.parseLong(each.target.substring(colon + 1)))
        .add("what", each.what)
        .add("guessedFromPort", each.isGuess)
        .add("rule", each.rule == null ? "none" : each.rule)
        .add("guarded", each.rule != null)
        .add("shadowRule", each.shadowRule)
        .add("offRule", each.offRule)
        .add("unsupportedClient", unsupportedClient(each))
        .add("nonBlocking", each.isNonBlocking)
        .add("openConnections", each.openConnections)
        .add("connects", each.connects)
        .add("calls", each.calls < 0 ? null : each.calls)
        .add("bytesSent", each.bytesSent)
        .add("bytesReceived", each.bytesReceived)
        .add("methods", each.methods())
        .add("paths", each.paths());
  }
}
