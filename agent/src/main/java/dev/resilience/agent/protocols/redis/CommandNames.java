package dev.resilience.agent.protocols.redis;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the {@link CommandName} for the objects by which one client names its commands. */
@SuppressWarnings("EnumOrdinal") // The ordinals only index a cache in memory.
public final class CommandNames<T> {
  private final Function<T, byte[]> spelling;
  private final Class<? extends Enum<?>> standard;

  /** Has the standard commands by their ordinals. Threads race to fill it, with equal values. */
  private final @Nullable CommandName[] byOrdinal;

  /** Has the constants of the client's other enums, whose number is bounded. */
  private final Map<T, CommandName> others = new ConcurrentHashMap<>();

  /** Takes how a name is spelt, and the client's enum of the standard commands. */
  public CommandNames(Function<T, byte[]> spelling, Class<? extends Enum<?>> standard) {
    this.spelling = spelling;
    this.standard = standard;
    byOrdinal = new CommandName[standard.getEnumConstants().length];
  }

  public CommandName of(T name) {
    CommandName command =
        name.getClass() == standard ? byOrdinal[((Enum<?>) name).ordinal()] : null;
    return command != null ? command : find(name);
  }

  /** Constants of other class loaders are not kept, since applications may share the client. */
  private CommandName find(T name) {
    CommandName command = name instanceof Enum ? others.get(name) : null;
    if (command == null) {
      command = new CommandName(spelling.apply(name));
      if (name.getClass() == standard) {
        byOrdinal[((Enum<?>) name).ordinal()] = command;
      } else if (name instanceof Enum
          && name.getClass().getClassLoader() == standard.getClassLoader()) {
        others.put(name, command);
      }
    }
    return command;
  }
}
