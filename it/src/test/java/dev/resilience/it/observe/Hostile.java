package dev.resilience.it.observe;

import com.fasterxml.jackson.databind.node.TextNode;

/** Names that would break out of a label, a JSON string, an event or a page if they could. */
final class Hostile {
  static final String RULE =
      "<img src=x onerror=\"window.hacked=1\"></script>\\\"} 1 data: é\u202e";

  /** The same, as a YAML scalar. */
  static final String RULE_IN_YAML = new TextNode(RULE).toString();

  private Hostile() {}
}
