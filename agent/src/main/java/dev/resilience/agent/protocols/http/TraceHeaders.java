package dev.resilience.agent.protocols.http;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Sets aside what tracers add to a request. It differs on every request and names no user. Baggage
 * is the application's own data and may name one, so it stays: {@code baggage}, {@code uberctx-*},
 * {@code ot-baggage-*} and {@code sw8-correlation}.
 */
final class TraceHeaders {
  private static final Pattern HEADERS =
      Pattern.compile(
          String.join(
              "|",
              "traceparent|tracestate|x-request-id|x-correlation-id",
              "b3|x-b3-.*",
              "x-datadog-(trace-id|parent-id|sampling-priority|origin)",
              "x-amzn-trace-id",
              "uber-trace-id|jaeger-debug-id",
              "ot-tracer-(traceid|spanid|sampled)",
              "sentry-trace",
              "elastic-apm-traceparent",
              "newrelic|x-newrelic-(transaction|synthetics|synthetics-info)",
              "x-cloud-trace-context|grpc-trace-bin",
              "sw6|sw8|sw8-x"));

  /** These headers are lists, in which a tracer's own members stand beside any others. */
  private static final List<String> LISTS = Arrays.asList("baggage", "x-datadog-tags");

  /**
   * Sentry's {@code sentry-user_id} and Datadog's {@code _dd.p.usr.id} name a user, and so stay.
   */
  private static final Pattern MEMBERS = Pattern.compile("(sentry-(?!user)|_dd\\.p\\.(?!usr)).*|");

  private TraceHeaders() {}

  /** Returns the other headers, with their names in lower case. */
  static Map<String, List<String>> removedFrom(HeaderMap headers) {
    Map<String, List<String>> others = new TreeMap<>();
    headers.forEach(
        (given, values) -> {
          String name = given.toLowerCase(Locale.ROOT);
          List<String> kept = LISTS.contains(name) ? otherMembers(values) : values;
          if (!kept.isEmpty() && !HEADERS.matcher(name).matches()) {
            others.put(name, kept);
          }
        });
    return others;
  }

  private static List<String> otherMembers(List<String> lists) {
    return Arrays.stream(String.join(",", lists).split(",", -1))
        .map(String::trim)
        .filter(member -> !MEMBERS.matcher(member).matches())
        .collect(Collectors.toList());
  }
}
