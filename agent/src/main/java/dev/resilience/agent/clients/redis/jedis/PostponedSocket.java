package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.protocols.redis.RedisOperation;
import dev.resilience.agent.protocols.redis.StaleKeys;
import dev.resilience.agent.runtime.Closing;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * Stands in for a connection's socket, and connects only when a command is sent. A pool can thus
 * lend a connection during an outage, and each command is judged by its own name and key. It needs
 * no advice, so it goes on working after its rule has been removed.
 */
final class PostponedSocket extends Socket {
  /** Servers before Redis 6 give the last of these answers. */
  private static final String VOID_PASSWORD = "WRONGPASS.*|NOAUTH.*|ERR invalid password";

  private final Session session;
  private final Connection connection;

  /** It holds what has been written before the connect, which is one command at most. */
  private ByteArrayOutputStream held = new ByteArrayOutputStream();

  /** Another thread may close the socket, so these two are volatile. */
  private volatile @Nullable Socket real;

  private volatile boolean closed;

  private @Nullable OutputStream realOutput;
  private @Nullable InputStream realInput;
  private boolean hasSent;

  /** It is negative while the socket factory's own timeout holds. */
  private int timeoutMillis;

  PostponedSocket(Session session, int timeoutMillis) throws SocketException {
    super((SocketImpl) null);
    this.session = session;
    connection = session.connection();
    this.timeoutMillis = timeoutMillis;
  }

  /** Whether any of the application's commands may have reached the server. */
  boolean hasSent() {
    return hasSent;
  }

  /** Has Jedis connect in its own way, and then takes the socket and its streams over. */
  private void open() throws IOException {
    if (closed) {
      throw new SocketException("Socket is closed");
    }
    Internals jedis = session.jedis;
    OutputStream ownOutput = jedis.output.get(connection);
    InputStream ownInput = jedis.input.get(connection);
    boolean opened = false;
    session.connector.isOpening = true;
    try {
      jedis.socket.set(connection, null);
      jedis.connect(connection);
      Socket made = jedis.socket.require(connection);
      real = made;
      realOutput = jedis.output.require(connection);
      realInput = jedis.input.require(connection);
      setUp(realOutput);
      if (timeoutMillis >= 0) {
        made.setSoTimeout(timeoutMillis);
      }
      opened = true;
    } finally {
      session.connector.isOpening = false;
      jedis.socket.set(connection, this);
      jedis.output.set(connection, ownOutput);
      jedis.input.set(connection, ownInput);
      if (!opened) {
        session.connector.failedToOpen();
      }
    }
  }

  private void setUp(OutputStream output) throws IOException {
    Map<String, byte[]> commands = session.setup.inForce();
    for (byte[] command : commands.values()) {
      output.write(command);
    }
    if (session.connector.sendsWithSetup()) {
      sendHeld(output);
    }
    output.flush();
    Iterator<String> unread = commands.keySet().iterator();
    try {
      readReplies(unread);
    } catch (JedisDataException refused) {
      logInAnew(output, unread, refused);
    }
    session.connector.setupWasAccepted();
    if (!hasSent) {
      if (!session.batch.isSetup) { // A delete ahead of a login would be refused, and forgotten.
        deleteStaleKeys(output);
      }
      sendHeld(output);
    }
  }

  private void readReplies(Iterator<String> subjects) {
    while (subjects.hasNext()) {
      boolean isOptional = Setup.isOptional(subjects.next());
      try {
        session.jedis.readReply(connection);
      } catch (JedisDataException refused) {
        if (!isOptional) {
          throw refused;
        }
      }
    }
  }

  /**
   * Sets the socket up with the login that the application is sending, if the old password has
   * become void. No other command may wait, since that would run as another user than it was meant
   * to.
   */
  private void logInAnew(OutputStream output, Iterator<String> unread, JedisDataException refused)
      throws IOException {
    Map<String, byte[]> commands = session.batch.isSetup ? session.setup.withWaitingLogin() : null;
    if (commands == null || !String.valueOf(refused.getMessage()).matches(VOID_PASSWORD)) {
      throw refused;
    }
    while (unread.hasNext()) {
      try {
        readReplies(unread);
      } catch (JedisDataException needsLogin) {
        // The rest of the old setup fails too, and is sent again below.
      }
    }
    for (byte[] command : commands.values()) {
      output.write(command);
    }
    output.flush();
    readReplies(commands.keySet().iterator());
    session.setup.replaceWith(commands);
  }

  private void deleteStaleKeys(OutputStream output) throws IOException {
    StaleKeys stale = session.jedis.staleKeys;
    String database = session.database();
    List<StaleKeys.Delete> deletes = stale.due(database, true);
    for (StaleKeys.Delete delete : deletes) {
      output.write(Setup.encode(delete.command, delete.arguments.size(), delete.arguments::get));
    }
    output.flush();
    for (StaleKeys.Delete delete : deletes) {
      try {
        session.jedis.readReply(connection);
      } catch (JedisDataException refused) {
        if (RedisOperation.isRefusal(refused.getMessage())) {
          throw refused;
        }
      }
      stale.deleteEnded(database, delete, true);
    }
  }

  private void sendHeld(OutputStream output) throws IOException {
    hasSent = true;
    held.writeTo(output);
    held = new ByteArrayOutputStream(0);
  }

  @Override
  public OutputStream getOutputStream() {
    return new OutputStream() {
      @Override
      public void write(int single) throws IOException {
        write(new byte[] {(byte) single}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        if (realOutput == null && session.batch.unanswered > 1) {
          open();
        }
        (realOutput == null ? held : realOutput).write(bytes, offset, length);
      }

      @Override
      public void flush() throws IOException {
        if (realOutput == null && held.size() > 0) {
          open();
        }
        if (realOutput != null) {
          realOutput.flush();
        }
      }
    };
  }

  @Override
  public InputStream getInputStream() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] single = new byte[1];
        return read(single, 0, 1) < 0 ? -1 : single[0] & 0xff;
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        if (realInput == null) {
          open();
        }
        return Objects.requireNonNull(realInput).read(bytes, offset, length);
      }

      @Override
      public int available() throws IOException {
        return realInput == null ? 0 : realInput.available();
      }
    };
  }

  @Override
  public synchronized void setSoTimeout(int millis) throws SocketException {
    timeoutMillis = millis;
    Socket open = real;
    if (open != null) {
      open.setSoTimeout(millis);
    }
  }

  @Override
  public synchronized int getSoTimeout() throws SocketException {
    Socket open = real;
    return open == null ? Math.max(0, timeoutMillis) : open.getSoTimeout();
  }

  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // No monitor is held while TLS closes.
  public void close() {
    closed = true;
    Closing.closeQuietly(real);
  }

  @Override
  public boolean isClosed() {
    Socket open = real;
    return closed || (open != null && open.isClosed());
  }

  @Override
  public boolean isBound() {
    return true;
  }

  @Override
  public boolean isConnected() {
    return true;
  }

  @Override
  public @Nullable InetAddress getInetAddress() {
    Socket open = real;
    return open == null ? null : open.getInetAddress();
  }

  @Override
  public int getPort() {
    Socket open = real;
    return open == null ? 0 : open.getPort();
  }

  @Override
  public @Nullable SocketAddress getRemoteSocketAddress() {
    Socket open = real;
    return open == null ? null : open.getRemoteSocketAddress();
  }

  @Override
  public @Nullable SocketAddress getLocalSocketAddress() {
    Socket open = real;
    return open == null ? null : open.getLocalSocketAddress();
  }

  @Override
  public String toString() {
    return real == null ? "Socket[postponed]" : String.valueOf(real);
  }
}
