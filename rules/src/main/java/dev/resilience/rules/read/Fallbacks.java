package dev.resilience.rules.read;

import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.kind.Selector;
import dev.resilience.rules.schema.FallbackKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.RuleKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Makes a rule's fallbacks, and refuses those that could give a wrong answer for its selector. */
final class Fallbacks {
  private static final List<String> RESERVED_HEADERS =
      Arrays.asList("content-length", "transfer-encoding", "resilience-fallback");

  private final Problems problems;

  /** A policy's entry is made once for all of its rules. */
  private final IdentityHashMap<Block, FallbackSettings> made = new IdentityHashMap<>();

  Fallbacks(Problems problems) {
    this.problems = problems;
  }

  /** Reports the errors of a policy that no rule uses. */
  void check(Block policy) {
    for (Block entry : policy.sections(PolicyKeys.FALLBACK)) {
      make(entry);
    }
  }

  List<FallbackSettings> of(Block rule, Selector selector, boolean inherited) {
    List<FallbackSettings> fallbacks = new ArrayList<>();
    List<Block> kept = new ArrayList<>();
    for (Block entry : rule.sections(PolicyKeys.FALLBACK)) {
      FallbackSettings fallback = make(entry);
      if (fallback == null) {
        continue;
      }
      if (selector.kind.accepts(entry.entries.keySet().iterator().next())) {
        Place place = inherited ? rule.placeOf(RuleKeys.POLICY) : entry.place;
        selector.kind.checkFallback(fallback, selector, new RuleReport(problems, rule, place));
        fallbacks.add(fallback);
        kept.add(entry);
      } else {
        Applicability.report(
            problems,
            entry.place,
            "the fallback '" + fallback.kind() + "'",
            selector.kind,
            inherited);
      }
    }
    rule.replace(PolicyKeys.FALLBACK, kept);
    return fallbacks;
  }

  private @Nullable FallbackSettings make(Block entry) {
    if (entry.broken) {
      return null;
    }
    if (entry.entries.size() != 1) {
      problems.error(
          entry.place, "a fallback entry has exactly one key; start each entry with '-'");
      return null;
    }
    if (!made.containsKey(entry)) {
      made.put(entry, settings(entry));
    }
    return made.get(entry);
  }

  private FallbackSettings settings(Block entry) {
    Block block = entry.section(FallbackKeys.LAST_GOOD);
    if (block != null) {
      return new FallbackSettings.LastGood(
          block.get(FallbackKeys.LAST_GOOD_AGE),
          block.get(FallbackKeys.LAST_GOOD_ENTRIES),
          block.get(FallbackKeys.SAME_FOR_ALL));
    }
    block = entry.section(FallbackKeys.RESPONSE);
    if (block != null) {
      return response(block);
    }
    block = entry.section(FallbackKeys.ALTERNATE);
    if (block != null) {
      return new FallbackSettings.Alternate(
          block.get(FallbackKeys.URL), block.get(FallbackKeys.FORWARD_CREDENTIALS));
    }
    block = entry.section(FallbackKeys.QUEUE);
    if (block != null) {
      return new FallbackSettings.Queue(
          block.get(FallbackKeys.DIRECTORY),
          block.get(FallbackKeys.QUEUE_AGE),
          block.get(FallbackKeys.QUEUE_ENTRIES),
          block.get(FallbackKeys.QUEUE_SIZE));
    }
    return entry.has(FallbackKeys.VALUE)
        ? entry.get(FallbackKeys.VALUE)
        : entry.get(FallbackKeys.METHOD);
  }

  private FallbackSettings response(Block block) {
    int status = block.get(FallbackKeys.STATUS);
    String body = block.get(FallbackKeys.BODY);
    if ((status == 204 || status == 205 || status == 304) && !body.isEmpty()) {
      problems.error(block.placeOf(FallbackKeys.BODY), "a response with this status has no body");
    }
    for (String name : block.get(FallbackKeys.HEADERS).keySet()) {
      if (RESERVED_HEADERS.contains(name.toLowerCase(Locale.ROOT))) {
        problems.error(
            block.placeOf(FallbackKeys.HEADERS),
            "leave out '" + name + "'; the agent frames and marks the response itself");
      }
    }
    return new FallbackSettings.Response(status, block.get(FallbackKeys.HEADERS), body);
  }
}
