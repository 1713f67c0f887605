package dev.resilience.rules.kind;

/** Describes {@code smtp} rules. */
public final class SmtpKind extends ServerKind {
  SmtpKind() {
    super("smtp", 25, "an SMTP pattern", "Selects the sending of mail, as in mail.internal:25.");
  }
}
