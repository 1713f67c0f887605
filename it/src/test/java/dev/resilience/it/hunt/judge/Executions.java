package dev.resilience.it.hunt.judge;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import legacy.hunt.model.Answers;
import legacy.hunt.model.Area;
import legacy.hunt.model.Execution;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Report;

/** The executions of one run, as a tree. */
public final class Executions {
  /** Words that only the agent's own exceptions have. */
  public static final String REJECTED = "rejected the call";

  public static final String STOPPED = "stopped the call";
  public static final String INJECTED = "injected this fault";

  private final Map<Integer, Execution> byId = new LinkedHashMap<>();
  private final Map<Integer, List<Execution>> byParent;

  public Executions(Report report) {
    report.executions.forEach(each -> byId.put(each.id, each));
    byParent = report.executions.stream().collect(Collectors.groupingBy(each -> each.parent));
  }

  /** In the order in which they began. */
  public Stream<Execution> all() {
    return byId.values().stream();
  }

  public Stream<Execution> of(Kind... kinds) {
    return all().filter(each -> Arrays.asList(kinds).contains(each.kind));
  }

  Optional<Execution> withId(int id) {
    return Optional.ofNullable(byId.get(id));
  }

  public List<Execution> childrenOf(Execution parent) {
    return byParent.getOrDefault(parent.id, List.of());
  }

  public Stream<Execution> inside(Execution outer) {
    return childrenOf(outer).stream()
        .flatMap(child -> Stream.concat(Stream.of(child), inside(child)));
  }

  /** Innermost first. */
  Stream<Execution> around(Execution inner) {
    return Stream.iterate(byId.get(inner.parent), Objects::nonNull, each -> byId.get(each.parent));
  }

  /** The transaction that a statement is part of. */
  Optional<Execution> transactionOf(Execution execution) {
    return around(execution)
        .filter(outer -> outer.kind == Kind.TRANSACTION && execution.kind.area == Area.SQL)
        .findFirst();
  }

  /** Whether the caller got an answer that no attempt and no first-choice server gave it. */
  public boolean gotFallback(Execution execution) {
    boolean isCall = execution.kind == Kind.CALL || execution.kind == Kind.CLOSE;
    return execution.returned()
        && (Answers.isFromFallback(execution.answer)
            || (isCall && childrenOf(execution).stream().noneMatch(Execution::returned)));
  }

  static boolean wasRefused(Execution execution) {
    return execution.failedWith(REJECTED) || execution.failedWith(INJECTED);
  }

  /** A queue's 202 has no body. */
  public static boolean wasQueued(Execution execution) {
    return Answers.FROM_FALLBACK.equals(execution.answer);
  }
}
