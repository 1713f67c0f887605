package dev.resilience.it.soak;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the application was told, to hold against what its dependencies received. */
final class Ledger {
  private record Call(String kind, String subject, String outcome) {
    boolean threw() {
      return outcome.startsWith("threw ");
    }

    boolean succeeded() {
      return outcome.equals(subject) || outcome.equals("200 " + subject);
    }

    boolean queued() {
      return outcome.startsWith("202") && outcome.endsWith("[queue]");
    }

    /** Its own answer, a fallback that the rules name, or a failure. Never another call's. */
    boolean isRight() {
      return threw()
          || succeeded()
          || queued()
          || Set.of("503", "none", "200 none [response]").contains(outcome)
          || outcome.startsWith("200 " + subject + " [");
    }
  }

  private final List<Call> calls = new ArrayList<>();

  void add(List<String> lines) {
    lines.stream()
        .map(line -> line.split("\t", 3))
        .forEach(parts -> calls.add(new Call(parts[0], parts[1], parts[2])));
  }

  int size() {
    return calls.size();
  }

  Map<String, Long> outcomes() {
    return calls.stream()
        .collect(
            groupingBy(
                call -> call.kind + " " + call.outcome.replace(call.subject, "ok"),
                TreeMap::new,
                counting()));
  }

  List<String> wrongAnswers() {
    return calls.stream().filter(call -> !call.isRight()).map(Call::toString).toList();
  }

  /** Returns the number of writes that arrived. */
  long checkEffects(Dependencies dependencies, long setAside) {
    Map<String, Long> arrived = dependencies.writes().collect(groupingBy(identity(), counting()));
    assertThat(arrived.entrySet()).as("repeated POSTs").noneMatch(write -> write.getValue() > 1);
    assertThat(succeeded("charge", "checkout", "order")).allMatch(arrived::containsKey);
    assertThat(calls.stream().filter(call -> call.queued() && !arrived.containsKey(call.subject)))
        .as("queued writes that did not arrive have been set aside")
        .hasSizeLessThanOrEqualTo((int) setAside);
    return arrived.size()
        + checkRows(dependencies, "entries", 1, "entry")
        + checkRows(dependencies, "transfers", 2, "transfer");
  }

  private long checkRows(Dependencies dependencies, String table, int rowsEach, String kind) {
    String ids = "select count(*) from (select id from " + table + " group by id having %s)";
    assertThat(
            dependencies.h2.number(Dependencies.DATABASE, ids.formatted("count(*) <> " + rowsEach)))
        .as("%s that are repeated or half done", table)
        .isZero();
    List<String> confirmed = succeeded(kind).toList();
    String isConfirmed = "id in ('" + String.join("','", confirmed) + "')";
    assertThat(dependencies.h2.number(Dependencies.DATABASE, ids.formatted(isConfirmed)))
        .as("confirmed %s in the database", table)
        .isEqualTo(confirmed.size());
    return dependencies.h2.number(Dependencies.DATABASE, ids.formatted("true"));
  }

  private Stream<String> succeeded(String... kinds) {
    Set<String> wanted = Set.of(kinds);
    return calls.stream()
        .filter(call -> call.succeeded() && wanted.contains(call.kind))
        .map(Call::subject);
  }
}
