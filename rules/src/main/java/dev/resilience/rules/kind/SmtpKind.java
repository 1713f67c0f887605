package dev.resilience.rules.kind;

/** Describes {@code smtp} rules. */
public final class SmtpKind extends Kind<AddressPattern> {
  SmtpKind() {
    super("smtp", 25, "an SMTP pattern", "Selects the sending of mail, as in mail.internal:25.");
  }

  @Override
  public AddressPattern parse(String text) {
    return AddressPattern.parse(text);
  }
}
