package dev.resilience.rules.kind;

import dev.resilience.rules.Glob;
import dev.resilience.rules.Secret;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A {@code jdbc} selector: {@code *}, {@code host[:port][/database]} or the start of a URL. */
public final class JdbcPattern implements CallPattern {
  private final String text;
  private final @Nullable Glob url;
  private final @Nullable Address address;
  private final @Nullable Glob database;

  private JdbcPattern(String text) {
    this.text = text;
    String lower = text.toLowerCase(Locale.ROOT);
    boolean isUrl = JdbcUrl.isUrl(lower);
    url = isUrl ? Glob.of(lower + "*") : null;
    if (isUrl || matchesAll()) {
      address = null;
      database = null;
      return;
    }
    int slash = lower.indexOf('/');
    if (lower.contains("://") || lower.startsWith("h2:") || lower.startsWith("sqlite:")) {
      throw new IllegalArgumentException("a JDBC URL starts with jdbc:");
    }
    if (hasCredentialsOrProperties()) {
      throw new IllegalArgumentException(
          "write host[:port][/database], with no user or properties");
    }
    address = Address.parse(slash < 0 ? lower : lower.substring(0, slash));
    database =
        slash < 0 || slash == lower.length() - 1 ? null : Glob.of(lower.substring(slash + 1));
  }

  /** Reads a pattern, or throws an IllegalArgumentException whose message does not quote it. */
  public static JdbcPattern parse(String text) {
    return new JdbcPattern(text.trim());
  }

  /** Whether the database matches, in any letter case. One of several hosts is enough. */
  public boolean matches(JdbcUrl candidate) {
    if (url != null) {
      return candidate.lowerCaseTexts.stream().anyMatch(url::matches);
    }
    if (address == null) {
      return true;
    }
    if (database != null && !database.matches(candidate.database.toLowerCase(Locale.ROOT))) {
      return false;
    }
    for (JdbcUrl.Server server : candidate.servers) {
      if (address.matches(server.host, server.port)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public int length() {
    return text.length();
  }

  public boolean matchesAll() {
    return text.equals("*");
  }

  /** A target's label does not say which driver it has, so the start of a URL may match any. */
  @Override
  public boolean mayReach(String target) {
    CallPattern whole = Kinds.JDBC.patternOf(target);
    return url != null || whole == null || covers(whole);
  }

  @Override
  public boolean covers(CallPattern pattern) {
    if (!(pattern instanceof JdbcPattern)) {
      return false;
    }
    JdbcPattern other = (JdbcPattern) pattern;
    if (url != null) {
      return other.url != null && url.covers(other.url);
    }
    return address == null
        || (other.address != null
            && address.covers(other.address)
            && (database == null || (other.database != null && database.covers(other.database))));
  }

  private boolean hasCredentialsOrProperties() {
    for (int i = 0; i < text.length(); i++) {
      if ("@?;=".indexOf(text.charAt(i)) >= 0) {
        return true;
      }
    }
    return false;
  }

  /** The pattern as written, unless it may hold a password. */
  @Override
  public String toString() {
    return hasCredentialsOrProperties()
        ? JdbcUrl.parse(text).target() + " " + Secret.elide(text)
        : text;
  }
}
