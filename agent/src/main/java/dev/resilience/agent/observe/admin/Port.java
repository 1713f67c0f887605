package dev.resilience.agent.observe.admin;

import dev.resilience.agent.runtime.Closing;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import dev.resilience.rules.AdminSettings;
import dev.resilience.rules.LogSettings.Level;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import org.jspecify.annotations.Nullable;

/** The listening socket. It follows the settings, and keeps trying a port that is busy. */
final class Port implements Closeable {
  private static final long RETRY_NANOS = 2_000_000_000L;

  /** The first lookup fixes the JVM's resolver, so the application gets time to install its own. */
  private static final long LOOKUPS_FROM_NANOS = 10_000_000_000L;

  private static final int BACKLOG = 128;

  private final Environment environment;
  private final Selector selector;
  private @Nullable ServerSocketChannel channel;
  private @Nullable AdminSettings followed;
  private String wanted = "";
  private boolean complained;
  private long nextTryAt;

  Port(Environment environment, Selector selector) {
    this.environment = environment;
    this.selector = selector;
  }

  void follow(AdminSettings settings) {
    String host = settings.host.equalsIgnoreCase("localhost") ? "127.0.0.1" : settings.host;
    boolean bare = host.contains(":") && !host.startsWith("[");
    String authority = bare ? "[" + host + "]" : host;
    if (!wanted.equals(authority + ":" + settings.port)) {
      if (channel != null) {
        close();
        return; // The port is free again only after the next select.
      }
      wanted = authority + ":" + settings.port;
      complained = false;
      nextTryAt = AllowedHosts.isAddress(authority) ? 0 : LOOKUPS_FROM_NANOS;
    }
    followed = settings;
    if ((channel == null || !channel.isOpen()) && environment.now() >= nextTryAt) {
      open(authority, settings.port);
    }
  }

  /** Whether {@link #follow} has nothing left to do for these settings. */
  @SuppressWarnings("ReferenceEquality")
  boolean isOpenAt(AdminSettings settings) {
    return followed == settings && channel != null && channel.isOpen();
  }

  private void open(String host, int port) {
    try {
      InetAddress address = InetAddress.getByName(host);
      ServerSocketChannel opened = ServerSocketChannel.open();
      channel = opened;
      opened.bind(new InetSocketAddress(address, port), BACKLOG);
      opened.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
      complained = false;
      String shown = address.isAnyLocalAddress() ? "localhost" : host;
      String url = "http://" + shown + ":" + opened.socket().getLocalPort() + "/";
      String warning = " (listening on " + host + ", with no password)";
      say(Level.INFO, "dashboard at " + url + (address.isLoopbackAddress() ? "" : warning));
    } catch (IOException | IllegalArgumentException e) {
      close();
      nextTryAt = environment.now() + RETRY_NANOS;
      if (!complained) {
        complained = true;
        String problem = "cannot open the admin port " + wanted + ": " + e;
        say(Level.ERROR, problem + "; calls are still protected, and the agent keeps trying");
      }
    }
  }

  private void say(Level level, String message) {
    environment.events.emit(Event.of(level, "admin", message));
  }

  @Override
  public void close() {
    if (channel != null) {
      Closing.closeQuietly(channel);
      channel = null;
    }
  }
}
