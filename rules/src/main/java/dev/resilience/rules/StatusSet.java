package dev.resilience.rules;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** A set of HTTP statuses and gRPC codes. A code stands as its number, which is below 100. */
public final class StatusSet {
  /** The codes other than OK, whose numbers start at 1. */
  public static final List<String> GRPC_CODES =
      Collections.unmodifiableList(
          Arrays.asList(
              "CANCELLED",
              "UNKNOWN",
              "INVALID_ARGUMENT",
              "DEADLINE_EXCEEDED",
              "NOT_FOUND",
              "ALREADY_EXISTS",
              "PERMISSION_DENIED",
              "RESOURCE_EXHAUSTED",
              "FAILED_PRECONDITION",
              "ABORTED",
              "OUT_OF_RANGE",
              "UNIMPLEMENTED",
              "INTERNAL",
              "UNAVAILABLE",
              "DATA_LOSS",
              "UNAUTHENTICATED"));

  private final BitSet statuses = new BitSet();

  private StatusSet() {}

  /**
   * Reads entries like {@code 503}, {@code 5xx}, {@code 500-599} and {@code UNAVAILABLE}, or throws
   * an IllegalArgumentException.
   */
  public static StatusSet of(List<String> entries) {
    StatusSet set = new StatusSet();
    for (String entry : entries) {
      if (isGrpcCode(entry)) {
        set.statuses.set(number(entry));
        continue;
      }
      String text = entry.trim().toLowerCase(Locale.ROOT);
      if (text.length() == 3 && text.endsWith("xx")) {
        text = text.charAt(0) + "00-" + text.charAt(0) + "99";
      }
      int dash = text.indexOf('-');
      int from = status(dash < 0 ? text : text.substring(0, dash));
      int to = status(text.substring(dash + 1));
      if (from < 100 || to < from || to > 599) {
        throw new IllegalArgumentException(
            "write a status from 100 to 599 as 503, 5xx or 500-599, or a gRPC code such as UNAVAILABLE");
      }
      set.statuses.set(from, to + 1);
    }
    return set;
  }

  public static boolean isGrpcCode(String entry) {
    return GRPC_CODES.contains(entry.trim().toUpperCase(Locale.ROOT));
  }

  /** The number of one status or code, or -1. */
  public static int number(String entry) {
    return isGrpcCode(entry)
        ? GRPC_CODES.indexOf(entry.trim().toUpperCase(Locale.ROOT)) + 1
        : status(entry);
  }

  private static int status(String text) {
    try {
      return Integer.parseInt(text.trim());
    } catch (NumberFormatException notAStatus) {
      return -1;
    }
  }

  public boolean contains(int status) {
    return status >= 0 && statuses.get(status);
  }

  @Override
  public String toString() {
    List<String> ranges = new ArrayList<>();
    for (String code : GRPC_CODES) {
      if (contains(number(code))) {
        ranges.add(code);
      }
    }
    int from = statuses.nextSetBit(100);
    while (from >= 0) {
      int end = statuses.nextClearBit(from);
      ranges.add(end - from == 1 ? Integer.toString(from) : from + "-" + (end - 1));
      from = statuses.nextSetBit(end);
    }
    return ranges.toString();
  }
}
