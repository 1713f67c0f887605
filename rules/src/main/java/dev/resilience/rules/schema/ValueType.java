package dev.resilience.rules.schema;

/** What one value of a setting is. */
public enum ValueType {
  BOOLEAN("true or false"),
  COUNT("a whole number"),
  NUMBER("a number"),
  PERCENT("a percentage"),
  DURATION("a duration"),
  SIZE("a size"),
  CHOICE("one of"),
  NAME("a name"),
  TEXT("text"),
  PATH("a path"),
  URL("an http or https URL"),
  CLASS("a class name"),
  METHOD_NAME("a method name"),
  STATUS("an HTTP status, a range or a gRPC code"),
  ANSWER("an HTTP status from 200 to 599 or a gRPC code"),
  CONSTANT("a constant"),
  RESULT("a constant or {getter: constant}"),
  SELECTOR("a pattern"),
  PATTERN("a pattern in the selector's syntax"),
  SECTION("keys and values");

  final String description;

  ValueType(String description) {
    this.description = description;
  }
}
