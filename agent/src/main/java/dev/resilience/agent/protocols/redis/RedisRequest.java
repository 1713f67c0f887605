package dev.resilience.agent.protocols.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.resilience.agent.protocols.redis.CommandName.Role;
import org.jspecify.annotations.Nullable;

/** One command with its arguments, as a client holds it. No argument may reach a log. */
public abstract class RedisRequest {
  /** For a write after a miss: whether the miss was of a whole hash. {@link Fills} sets it. */
  boolean fillsWholeHash;

  public abstract CommandName command();

  /** How many arguments follow the command's name. */
  public abstract int count();

  /** The caller must not change the bytes. */
  public abstract byte[] argument(int index);

  public final String text(int index) {
    return new String(argument(index), UTF_8);
  }

  /** Whether the server may keep silent for as long as it likes. */
  public final boolean blocks() {
    CommandName command = command();
    if (!command.readsStreams) {
      return command.role == Role.BLOCKING || command.role == Role.SUBSCRIPTION;
    }
    int block = find("BLOCK", firstStreamOption());
    return block >= 0 && block < find("STREAMS", firstStreamOption());
  }

  /** The first key, or null if the command has none. */
  final @Nullable String key() {
    CommandName command = command();
    int position =
        command.readsStreams ? find("STREAMS", firstStreamOption()) + 1 : command.keyPosition;
    if (position < 0 || position >= count()) {
      return null;
    }
    boolean isScriptWithoutKeys = command.keyPosition == 2 && text(1).equals("0");
    return isScriptWithoutKeys ? null : text(position);
  }

  /** Whether a SET has this option. */
  final boolean hasSetOption(String option) {
    return find(option, 2) >= 0;
  }

  /** The names of a group and its consumer come first, and could be any word. */
  private int firstStreamOption() {
    return command().is("XREADGROUP") ? 3 : 0;
  }

  private int find(String word, int from) {
    for (int i = from; i < count(); i++) {
      if (argument(i).length == word.length() && text(i).equalsIgnoreCase(word)) {
        return i;
      }
    }
    return -1;
  }
}
