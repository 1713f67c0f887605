package dev.resilience.agent.protocols.redis;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Finds the {@link CommandName} for the objects by which one client names its commands. */
public final class CommandNames<T> {
  /** It holds enum constants alone, whose number is bounded. */
  private final Map<T, CommandName> known = new ConcurrentHashMap<>();

  private final Function<T, byte[]> spelling;
  private final Class<?> client;

  /**
   * Takes how a name is spelt, and a class of the client. The constants of other class loaders are
   * not kept, since a web application may share the client with others.
   */
  public CommandNames(Function<T, byte[]> spelling, Class<?> client) {
    this.spelling = spelling;
    this.client = client;
  }

  public CommandName of(T name) {
    CommandName command = name instanceof Enum ? known.get(name) : null;
    if (command == null) {
      command = new CommandName(spelling.apply(name));
      if (name instanceof Enum && name.getClass().getClassLoader() == client.getClassLoader()) {
        known.put(name, command);
      }
    }
    return command;
  }
}
