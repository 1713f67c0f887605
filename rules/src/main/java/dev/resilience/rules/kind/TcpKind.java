package dev.resilience.rules.kind;

/** Describes {@code tcp} rules. */
public final class TcpKind extends Kind<AddressPattern> {
  TcpKind() {
    super("tcp", NO_PORT, "a TCP pattern", "Selects plain sockets, as in mainframe.internal:3270.");
  }

  @Override
  public AddressPattern parse(String text) {
    return AddressPattern.parse(text);
  }
}
