package dev.resilience.agent.control;

/** What the agent tells a command to print. */
public final class Answer {
  public final boolean ok;
  public final String text;

  private Answer(boolean ok, String text) {
    this.ok = ok;
    this.text = text;
  }

  public static Answer ok(String text) {
    return new Answer(true, text);
  }

  public static Answer failed(String text) {
    return new Answer(false, text);
  }

  String encode() {
    return (ok ? '+' : '-') + text;
  }

  static Answer decode(String encoded) {
    return new Answer(encoded.startsWith("+"), encoded.substring(1));
  }
}
