package dev.resilience.rules.schema;

import dev.resilience.rules.GrpcPattern;
import dev.resilience.rules.HttpPattern;
import dev.resilience.rules.InboundPattern;
import dev.resilience.rules.JdbcPattern;
import dev.resilience.rules.MethodPattern;
import java.util.List;

/** The keys of a rule. */
public final class RuleKeys {
  public static final Section KEYS = new Section();
  public static final Setting<String> NAME =
      KEYS.require(
          Setting.one(
              "name",
              ValueType.NAME,
              null,
              "The rule's name in the log and in metrics. It must be unique."));
  public static final Setting<List<HttpPattern>> HTTP =
      KEYS.add(
          Setting.list(
              "http",
              ValueType.HTTP_PATTERN,
              "Selects HTTP requests, as in POST payments.internal/charge."));
  public static final Setting<List<JdbcPattern>> JDBC =
      KEYS.add(
          Setting.list(
              "jdbc", ValueType.JDBC_PATTERN, "Selects databases, as in db.internal:5432/orders."));
  public static final Setting<List<GrpcPattern>> GRPC =
      KEYS.add(
          Setting.list(
              "grpc",
              ValueType.GRPC_PATTERN,
              "Selects gRPC calls, as in prices.internal/shop.Prices/Get."));
  public static final Setting<List<InboundPattern>> INBOUND =
      KEYS.add(
          Setting.list(
              "inbound",
              ValueType.INBOUND_PATTERN,
              "Selects requests to a servlet container, as in GET /shop/reports/**."));
  public static final Setting<List<MethodPattern>> METHOD =
      KEYS.add(
          Setting.list(
              "method", ValueType.METHOD_PATTERN, "Selects methods, as in com.acme.Client.fetch."));
  public static final Setting<List<String>> EXCEPT =
      KEYS.add(
          Setting.list("except", ValueType.PATTERN, "Calls that the rule leaves to later rules."));
  public static final Setting<Section> WHEN =
      KEYS.add(
          Setting.section(
              "when",
              Setting.Shape.ONE,
              WhenKeys.KEYS,
              "Narrows the rule to some of the selected calls."));
  public static final Setting<String> POLICY =
      KEYS.add(Setting.one("policy", ValueType.NAME, null, "The policy that the rule builds on."));

  static {
    KEYS.include(PolicyKeys.INHERITED);
  }

  private RuleKeys() {}
}
