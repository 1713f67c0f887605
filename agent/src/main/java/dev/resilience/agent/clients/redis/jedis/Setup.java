package dev.resilience.agent.clients.redis.jedis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.resilience.agent.protocols.redis.CommandName;
import dev.resilience.agent.protocols.redis.RecentHashes;
import dev.resilience.agent.protocols.redis.RedisRequest;
import dev.resilience.agent.protocols.redis.RedisServer;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The commands that have made a connection what it is: its login, protocol, database and name. A
 * new socket is given them again, so that no command goes to the wrong database.
 */
final class Setup {
  private static final String OPTIONAL = "CLIENT ";

  /** The methods in which Jedis sets a connection up by itself, so that no caller sees a reply. */
  private static final List<String> SETTING_UP =
      Arrays.asList(
          "<init>", "connect", "initializeFromClientConfig", "makeObject", "activateObject");

  /** Has the setup commands that servers have accepted from this copy of Jedis. */
  private static final RecentHashes ACCEPTED = new RecentHashes();

  /** The commands as on the wire, by what each one sets. */
  private final Map<String, byte[]> inForce = new LinkedHashMap<>();

  /** The commands whose replies have yet to come. It is null while there are none. */
  private @Nullable Map<String, byte[]> unanswered;

  /** Whether a new socket can be made equal to the old one. It cannot after a late attach. */
  private boolean isComplete;

  /** Begins the setup of a new socket. */
  void begin() {
    forget();
    isComplete = true;
  }

  void forget() {
    inForce.clear();
    unanswered = null;
    isComplete = false;
  }

  boolean isComplete() {
    return isComplete;
  }

  /** Notes a command of the role SETUP, and returns whether a later socket can do its work. */
  boolean sends(RedisRequest request) {
    CommandName command = request.command();
    String subject = command.name;
    switch (command.name) {
      case "QUIT":
        return true;
      case "READWRITE":
        subject = "READONLY";
        break;
      case "CLIENT":
        String action = request.count() == 0 ? "" : request.text(0).toUpperCase(Locale.ROOT);
        if (!action.equals("SETNAME") && !action.equals("SETINFO")) {
          isComplete &= action.matches("GETNAME|ID|INFO|LIST|KILL|PAUSE|UNPAUSE|UNBLOCK");
          return false;
        }
        boolean isOfVersion = request.count() > 2 && request.text(1).equalsIgnoreCase("LIB-VER");
        subject = OPTIONAL + action + (isOfVersion ? " VERSION" : "");
        break;
      case "RESET":
      case "HIMPORT":
        isComplete = false;
        return false;
      default:
        break;
    }
    if (command.is("HELLO") && request.count() == 0) {
      return false; // Without arguments it only asks.
    }
    if (unanswered == null) {
      unanswered = new LinkedHashMap<>();
    }
    unanswered.put(subject, encode(command.name, request.count(), request::argument));
    return true;
  }

  /** Puts the commands in force that have been sent since the last call, unless they failed. */
  void answered(boolean well) {
    if (well && unanswered != null) {
      if (unanswered.containsKey("AUTH")) {
        followNewLogin(unanswered.get("AUTH"));
      }
      inForce.putAll(unanswered);
    }
    unanswered = null;
  }

  /**
   * A new socket is given the latest login first, since an earlier password may be void by then.
   */
  private void followNewLogin(byte[] login) {
    String earlierUser = userIn(inForce.getOrDefault("AUTH", inForce.get("HELLO")));
    if (earlierUser != null) {
      // Another user may not be allowed to select the database.
      isComplete &= earlierUser.equals(userIn(login)) || !inForce.containsKey("SELECT");
      replaceWith(Objects.requireNonNull(withWaitingLogin()));
    }
  }

  /**
   * Returns the user that an {@code AUTH} or a {@code HELLO} logs in, or null if it has no login.
   */
  private static @Nullable String userIn(byte @Nullable [] command) {
    String[] words = command == null ? new String[0] : wordsOf(command);
    if (words.length > 1 && words[0].equals("AUTH")) {
      return words.length == 2 ? "default" : words[1];
    }
    return words.length > 3 && words[2].equalsIgnoreCase("AUTH") ? words[3] : null;
  }

  /** Undoes {@link #encode}. On the wire, a line with its length comes before each word. */
  private static String[] wordsOf(byte[] command) {
    String[] parts = new String(command, ISO_8859_1).trim().split("\r\n\\$\\d+\r\n", -1);
    return Arrays.copyOfRange(parts, 1, parts.length);
  }

  /** Notes that the server itself has accepted what is in force. */
  void acceptedBy(RedisServer server) {
    inForce.values().forEach(command -> ACCEPTED.add(hash(server, command)));
  }

  boolean wasAcceptedBy(RedisServer server) {
    return areAccepted(inForce, server);
  }

  private static boolean areAccepted(Map<String, byte[]> commands, RedisServer server) {
    return commands.entrySet().stream()
        .allMatch(
            each -> isOptional(each.getKey()) || ACCEPTED.contains(hash(server, each.getValue())));
  }

  /**
   * Whether the agent may answer the unanswered commands in the server's place. A caller that has
   * sent one itself goes by the reply, so the server must have accepted the same command before.
   * That is not enough for a login, since the password may have changed.
   */
  boolean mayBeAcceptedFor(RedisServer server) {
    if (unanswered == null) {
      return true;
    }
    boolean logsIn = unanswered.containsKey("AUTH") || unanswered.containsKey("HELLO");
    return (!logsIn && areAccepted(unanswered, server)) || isSentByJedis();
  }

  /** Whether the current thread has entered Jedis to make a connection, or to borrow one. */
  private static boolean isSentByJedis() {
    boolean hasEntered = false;
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (frame.getClassName().startsWith("redis.clients.jedis.")) {
        if (SETTING_UP.contains(frame.getMethodName())) {
          return true;
        }
        hasEntered = true;
      } else if (hasEntered && !frame.getClassName().startsWith("java.")) {
        break;
      }
    }
    return false;
  }

  private static int hash(RedisServer server, byte[] command) {
    return 31 * server.toString().hashCode() + Arrays.hashCode(command);
  }

  /** Names the database that the connection uses on this server. */
  String database(RedisServer server) {
    byte[] select = inForce.get("SELECT");
    String text = select == null ? "" : new String(select, ISO_8859_1).trim();
    return server + "/" + (select == null ? "0" : text.substring(text.lastIndexOf('\n') + 1));
  }

  Map<String, byte[]> inForce() {
    return inForce;
  }

  /**
   * Returns the setup with the {@code AUTH} that waits to be sent in place of the old login, or
   * null if none waits.
   */
  @Nullable Map<String, byte[]> withWaitingLogin() {
    byte[] login = unanswered == null ? null : unanswered.get("AUTH");
    if (login == null) {
      return null;
    }
    Map<String, byte[]> commands = new LinkedHashMap<>();
    commands.put("AUTH", login);
    inForce.forEach(commands::putIfAbsent);
    // Only the protocol's version stays of a HELLO, which may have the old login after that.
    commands.computeIfPresent(
        "HELLO", (subject, hello) -> encode("HELLO", 1, index -> bytes(wordsOf(hello)[1])));
    return commands;
  }

  void replaceWith(Map<String, byte[]> commands) {
    inForce.clear();
    inForce.putAll(commands);
  }

  /** Older servers refuse to be told of the client's name or library, and Jedis goes on. */
  static boolean isOptional(String subject) {
    return subject.startsWith(OPTIONAL);
  }

  /** The reply that a server gives when it accepts a setup command or a pool's test. */
  static Object acceptance(RedisRequest request) {
    if (!request.command().is("HELLO")) {
      return bytes(request.command().is("PING") ? "PONG" : "OK");
    }
    Long protocol = request.text(0).equals("3") ? 3L : 2L;
    return new ArrayList<>(
        Arrays.<Object>asList(
            bytes("server"),
            bytes("redis"),
            bytes("version"),
            bytes("0.0.0"),
            bytes("proto"),
            protocol));
  }

  static List<@Nullable Object> acceptances(int count) {
    return new ArrayList<>(Collections.nCopies(count, bytes("OK")));
  }

  /** Returns the command as it is on the wire. */
  static byte[] encode(String name, int count, IntFunction<byte[]> argument) {
    ByteArrayOutputStream wire = new ByteArrayOutputStream();
    append(wire, bytes("*" + (count + 1)));
    for (int i = -1; i < count; i++) {
      byte[] part = i < 0 ? bytes(name) : argument.apply(i);
      append(wire, bytes("$" + part.length));
      append(wire, part);
    }
    return wire.toByteArray();
  }

  private static void append(ByteArrayOutputStream wire, byte[] line) {
    wire.write(line, 0, line.length);
    wire.write('\r');
    wire.write('\n');
  }

  private static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }
}
