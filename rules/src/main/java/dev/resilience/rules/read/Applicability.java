package dev.resilience.rules.read;

import dev.resilience.rules.StatusSet;
import dev.resilience.rules.kind.Kind;
import dev.resilience.rules.schema.Setting;
import dev.resilience.rules.schema.ValueType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Settings that mean nothing for a rule's kind: an error on the rule, a warning when inherited. */
final class Applicability {
  private Applicability() {}

  /**
   * Takes them out of the merged block, and fills in the kind's own defaults. {@code own} is the
   * same block as the rule itself wrote it.
   */
  static void enforce(Block merged, @Nullable Block own, Kind<?> kind, Problems problems) {
    for (Setting<?> setting : new ArrayList<>(merged.entries.keySet())) {
      Block.Entry entry = Objects.requireNonNull(merged.entries.get(setting));
      Block.Entry written = own == null ? null : own.entries.get(setting);
      if (entry.value != null && !kind.accepts(setting)) {
        report(
            problems,
            entry.place,
            "'" + setting.name + "'",
            kind,
            written == null,
            kind.whyNot(setting));
        merged.replace(setting, null);
      } else if (entry.value != null
          && (setting.type == ValueType.STATUS || setting.type == ValueType.ANSWER)) {
        keepOwnStatuses(merged, setting, kind, written == null, problems);
      } else if (entry.value instanceof Block) {
        enforce(
            (Block) entry.value, written == null ? null : (Block) written.value, kind, problems);
      }
    }
    for (Setting<?> setting : merged.keys.settings()) {
      if (kind.defaultOf(setting) != null && !merged.has(setting)) {
        merged.replace(setting, kind.defaultOf(setting));
      }
    }
  }

  /** A policy may list HTTP statuses and gRPC codes together. Each rule takes those of its kind. */
  private static void keepOwnStatuses(
      Block merged, Setting<?> setting, Kind<?> kind, boolean inherited, Problems problems) {
    Object value = merged.get(setting);
    List<?> all = value instanceof List ? (List<?>) value : Collections.singletonList(value);
    List<Object> own = new ArrayList<>();
    String foreign = null;
    for (Object status : all) {
      if (kind.ownsStatus(status.toString())) {
        own.add(status);
      } else {
        foreign = StatusSet.isGrpcCode(status.toString()) ? "a gRPC code" : "an HTTP status";
      }
    }
    if (foreign == null) {
      return;
    }
    if (!inherited || own.isEmpty()) {
      report(
          problems,
          merged.placeOf(setting),
          foreign + " in '" + setting.name + "'",
          kind,
          inherited);
    }
    merged.replace(setting, own.isEmpty() ? null : own);
  }

  static void report(Problems problems, Place place, String what, Kind<?> kind, boolean inherited) {
    report(problems, place, what, kind, inherited, null);
  }

  private static void report(
      Problems problems,
      Place place,
      String what,
      Kind<?> kind,
      boolean inherited,
      @Nullable String reason) {
    String message =
        what
            + " does not apply to "
            + kind
            + " rules"
            + (reason == null ? "" : " (" + reason + ")");
    if (inherited) {
      problems.warn(place, message + ", so those that inherit it go without");
    } else {
      problems.error(place, message);
    }
  }
}
