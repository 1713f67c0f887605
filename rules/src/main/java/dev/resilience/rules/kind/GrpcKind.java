package dev.resilience.rules.kind;

import dev.resilience.rules.Rule;
import dev.resilience.rules.StatusSet;
import dev.resilience.rules.schema.FailureKeys;
import dev.resilience.rules.schema.InjectKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.RetryKeys;
import dev.resilience.rules.schema.WhenKeys;
import java.util.Collections;

/**
 * Describes {@code grpc} rules, whose patterns are {@code host[:port][/package.Service[/Method]]}.
 */
final class GrpcKind extends Kind<AddressPattern> {
  GrpcKind() {
    super(
        "grpc",
        443,
        "a gRPC pattern",
        "Selects gRPC calls, as in prices.internal/shop.Prices/Get.");
    takes(PolicyKeys.HEDGE, WhenKeys.HEADER, InjectKeys.STATUS);
    takes(FailureKeys.RECORD_STATUSES, FailureKeys.IGNORE_STATUSES, RetryKeys.STATUSES);
    byDefault(RetryKeys.STATUSES, Collections.singletonList("UNAVAILABLE"));
  }

  @Override
  public AddressPattern parse(String text) {
    AddressPattern pattern = AddressPattern.parse(text);
    String[] parts = pattern.toString().split("/", -1);
    for (int i = 1; i < parts.length; i++) {
      if (i > 2 || !parts[i].matches("[\\w.*-]+")) {
        throw new IllegalArgumentException(
            "after the host write /package.Service or /package.Service/Method");
      }
    }
    return parts.length == 2 ? pattern.withResource(parts[1] + "/*") : pattern;
  }

  @Override
  public boolean ownsStatus(String status) {
    return StatusSet.isGrpcCode(status);
  }

  @Override
  public void check(Rule rule, Report report) {
    if (rule.bulkhead != null && rule.bulkhead.threadPool != null) {
      report
          .at(PolicyKeys.BULKHEAD)
          .warn(
              "a gRPC call needs no thread, so the pool's size and queue only limit the calls in flight");
    }
  }
}
