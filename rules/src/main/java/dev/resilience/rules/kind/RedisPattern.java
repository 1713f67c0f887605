package dev.resilience.rules.kind;

import dev.resilience.rules.Glob;
import java.util.Collections;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A pattern of the form {@code [GET,MGET ]host[:port][/key-prefix*]}. */
public final class RedisPattern implements CallPattern {
  private final String text;

  /** The names are in upper case. An empty set stands for every command. */
  private final Set<String> commands;

  private final Address address;

  /** Null stands for every key, and for commands that have none. */
  private final @Nullable Glob key;

  private RedisPattern(String text, Set<String> commands, Address address, @Nullable Glob key) {
    this.text = text;
    this.commands = commands;
    this.address = address;
    this.key = key;
  }

  static RedisPattern parse(String written) {
    String text = written.trim();
    int slash = text.indexOf('/');
    if (slash > 0 && text.charAt(slash - 1) == ':') {
      throw new IllegalArgumentException("leave out the scheme, and start at the host");
    }
    String head = slash < 0 ? text : text.substring(0, slash);
    int space = head.lastIndexOf(' ');
    Address address = Address.parse(head.substring(space + 1));
    Set<String> commands = new HashSet<>();
    if (space >= 0) {
      for (String command : head.substring(0, space).split(",", -1)) {
        if (!command.trim().matches("[A-Za-z][\\w.]*")) {
          throw new IllegalArgumentException(
              "before the host write commands with commas between them, as in 'GET,MGET host'");
        }
        commands.add(command.trim().toUpperCase(Locale.ROOT));
      }
    }
    String key = slash < 0 ? "" : text.substring(slash + 1);
    boolean isEveryKey = key.replace("*", "").isEmpty();
    return new RedisPattern(text, commands, address, isEveryKey ? null : Glob.of(key));
  }

  public boolean matchesServer(String host, int port) {
    return address.matches(host, port);
  }

  /** Says whether a command matches, if its server does. The key is null if it has none. */
  public boolean matchesCommand(String command, @Nullable String firstKey) {
    return (commands.isEmpty() || commands.contains(command))
        && (key == null || (firstKey != null && key.matches(firstKey)));
  }

  public boolean namesCommand(String command) {
    return commands.contains(command);
  }

  /** Says whether every command of a matching server matches. */
  public boolean isWholeServer() {
    return commands.isEmpty() && key == null;
  }

  boolean mayMatchAnyOf(Set<String> others) {
    return commands.isEmpty() || !Collections.disjoint(commands, others);
  }

  boolean namesHostAndKeyPrefix() {
    return address.exactHost() != null && key != null && !key.toString().startsWith("*");
  }

  @Override
  public boolean covers(CallPattern pattern) {
    if (!(pattern instanceof RedisPattern)) {
      return false;
    }
    RedisPattern other = (RedisPattern) pattern;
    return address.covers(other.address)
        && (commands.isEmpty()
            || (!other.commands.isEmpty() && commands.containsAll(other.commands)))
        && (key == null || (other.key != null && key.covers(other.key)));
  }

  @Override
  public boolean mayReach(String target) {
    return address.matchesLabel(target);
  }

  @Override
  public @Nullable String exactName() {
    return address.exactHost();
  }

  @Override
  public @Nullable String warning() {
    return key != null && key.toString().matches("\\d{1,2}")
        ? "what follows the slash is a key, not the number of a database"
        : null;
  }

  @Override
  public String toString() {
    return text;
  }
}
