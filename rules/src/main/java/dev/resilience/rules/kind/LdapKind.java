package dev.resilience.rules.kind;

/** Describes {@code ldap} rules. */
public final class LdapKind extends ServerKind {
  LdapKind() {
    super("ldap", 389, "an LDAP pattern", "Selects LDAP operations, as in directory.internal:389.");
  }
}
