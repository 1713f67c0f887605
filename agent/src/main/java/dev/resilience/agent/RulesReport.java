package dev.resilience.agent;

import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.Events;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Problem;
import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.read.InvalidRulesException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeSet;

/** Tells the log which rules are in force, and what a reload changed. */
final class RulesReport {
  /** Past this many, rules are only counted. */
  private static final int MAX_LISTED = 200;

  private final Events events;
  private int listed;

  RulesReport(Events events) {
    this.events = events;
  }

  void started(String file, String version, RulesFile rules) {
    events.emit(
        Event.of(
            Level.INFO,
            "start",
            "protecting with "
                + count(rules.rules.size())
                + " from "
                + file
                + ", version "
                + version));
    for (Rule rule : rules.rules) {
      list("rule", rule, outline(rule));
    }
    warnings(rules);
  }

  void reloaded(String file, String version, RulesFile before, RulesFile after) {
    Map<String, Rule> old = new LinkedHashMap<>();
    for (Rule rule : before.rules) {
      old.put(rule.name, rule);
    }
    List<String> oldOrder = new ArrayList<>(old.keySet());
    Set<String> keptInNewOrder = new LinkedHashSet<>();
    int changes = 0;
    for (Rule rule : after.rules) {
      Rule previous = old.remove(rule.name);
      String change =
          previous == null
              ? "added: " + outline(rule)
              : differences(previous.effective(), rule.effective());
      if (previous != null) {
        keptInNewOrder.add(rule.name);
      }
      if (!change.isEmpty()) {
        changes++;
        list("reload", rule, change);
      }
    }
    for (Rule rule : old.values()) {
      changes++;
      list("reload", rule, "removed");
    }
    oldOrder.retainAll(keptInNewOrder);
    String order = oldOrder.equals(new ArrayList<>(keptInNewOrder)) ? "" : ", in a new order";
    events.emit(
        Event.of(
            Level.INFO,
            "reload",
            "reloaded "
                + file
                + ": "
                + count(after.rules.size())
                + order
                + "; "
                + changes
                + " added, changed or removed; version "
                + version));
    warnings(after);
  }

  void refused(String file, InvalidRulesException invalid, String consequence) {
    events.emit(Event.of(Level.ERROR, "rules-rejected", consequence + ": cannot use " + file));
    for (Problem problem : invalid.problems()) {
      events.emit(Event.of(Level.ERROR, "rules-problem", problem.toString()));
    }
  }

  private void list(String type, Rule rule, String message) {
    if (listed++ < MAX_LISTED) {
      events.emit(Event.of(Level.INFO, type, rule, message));
    }
  }

  private void warnings(RulesFile rules) {
    for (Problem warning : rules.warnings) {
      events.emit(Event.of(Level.WARN, "rules-warning", warning.toString()));
    }
  }

  private static String count(int rules) {
    return rules + (rules == 1 ? " rule" : " rules");
  }

  /** The selector, and the names of the sections that are on. */
  private static String outline(Rule rule) {
    Set<String> sections = new LinkedHashSet<>();
    for (String key : rule.effective().keySet()) {
      int end = key.replace('[', '.').indexOf('.');
      if (end > 0 || key.equals("timeout") || key.equals("idleTimeout")) {
        sections.add(end > 0 ? key.substring(0, end) : key);
      }
    }
    String mode = rule.mode == Rule.Mode.ENFORCE ? "" : ", mode " + rule.effective().get("mode");
    return rule.selector
        + (sections.isEmpty() ? ", only measured" : " with " + String.join(", ", sections))
        + mode;
  }

  private static String differences(
      SortedMap<String, String> before, SortedMap<String, String> after) {
    Set<String> keys = new TreeSet<>(before.keySet());
    keys.addAll(after.keySet());
    StringJoiner text = new StringJoiner(", ", "changed: ", "").setEmptyValue("");
    for (String key : keys) {
      if (!Objects.equals(before.get(key), after.get(key))) {
        text.add(
            key + " " + before.getOrDefault(key, "off") + " -> " + after.getOrDefault(key, "off"));
      }
    }
    return text.toString();
  }
}
