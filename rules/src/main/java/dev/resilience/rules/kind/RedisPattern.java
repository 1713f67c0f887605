package dev.resilience.rules.kind;

import dev.resilience.rules.Glob;
import java.util.Collections;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pattern of the form {@code [GET,MGET ]host[:port][/key-prefix*]}. Its resource is a command's
 * first key, and without one it also matches the commands that have no key.
 */
public final class RedisPattern extends AddressPattern {
  /** The names are in upper case. An empty set stands for every command. */
  private final Set<String> commands;

  private RedisPattern(String text, Set<String> commands, Address address, @Nullable Glob key) {
    super(text, address, key);
    this.commands = commands;
  }

  static RedisPattern parseWithCommands(String written) {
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
        && (resource == null || (firstKey != null && resource.matches(firstKey)));
  }

  public boolean namesCommand(String command) {
    return commands.contains(command);
  }

  /** Says whether every command of a matching server matches. */
  public boolean isWholeServer() {
    return commands.isEmpty() && resource == null;
  }

  boolean mayMatchAnyOf(Set<String> others) {
    return commands.isEmpty() || !Collections.disjoint(commands, others);
  }

  boolean namesHostAndKeyPrefix() {
    return address.exactHost() != null && resource != null && !resource.toString().startsWith("*");
  }

  @Override
  public boolean covers(CallPattern pattern) {
    if (!super.covers(pattern)) {
      return false;
    }
    Set<String> others = ((RedisPattern) pattern).commands;
    return commands.isEmpty() || (!others.isEmpty() && commands.containsAll(others));
  }

  @Override
  public @Nullable String warning() {
    return resource != null && resource.toString().matches("\\d{1,2}")
        ? "what follows the slash is a key, not the number of a database"
        : null;
  }
}
