package dev.resilience.agent.observe.admin;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.HeapBudget;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.LockSupport;

/** The open connections. Past either bound the oldest goes, so a new client is always served. */
final class Connections implements Closeable {
  private static final int MAX_OPEN = 64;

  /** This bounds the responses that clients have not read yet, not counting the largest. */
  private static final long MAX_UNSENT_BYTES = Math.min(8 << 20, HeapBudget.REPORTS.bytes);

  private static final long ACCEPT_PAUSE_NANOS = 100_000_000;

  private final Environment environment;
  private final Selector selector;
  private final Pages pages;

  private final Deque<Connection> oldestFirst = new ArrayDeque<>();

  Connections(Environment environment, Selector selector, Pages pages) {
    this.environment = environment;
    this.selector = selector;
    this.pages = pages;
  }

  /** Does what can be done without waiting. */
  void serve() {
    for (Connection connection : oldestFirst) {
      connection.serve(pages);
      boundUnsentBytes();
    }
    oldestFirst.removeIf(connection -> !connection.isOpen());
    for (SelectionKey key : selector.selectedKeys()) {
      if (key.isValid() && key.channel() instanceof ServerSocketChannel) {
        accept((ServerSocketChannel) key.channel());
      }
    }
  }

  boolean isEmpty() {
    return oldestFirst.isEmpty();
  }

  private void accept(ServerSocketChannel listener) {
    try {
      SocketChannel channel = listener.accept();
      if (channel != null) {
        if (oldestFirst.size() == MAX_OPEN) {
          oldestFirst.removeFirst().close();
        }
        oldestFirst.add(new Connection(environment, channel, selector));
      }
    } catch (IOException outOfDescriptors) {
      LockSupport.parkNanos(ACCEPT_PAUSE_NANOS); // The client still waits, so a select would spin.
    }
  }

  private void boundUnsentBytes() {
    long sum = 0;
    long largest = 0;
    for (Connection connection : oldestFirst) {
      sum += connection.heldBytes();
      largest = Math.max(largest, connection.heldBytes());
    }
    for (Connection connection : oldestFirst) {
      if (sum - largest > MAX_UNSENT_BYTES && connection.heldBytes() > 0) {
        sum -= connection.heldBytes();
        connection.close();
      }
    }
  }

  @Override
  public void close() {
    oldestFirst.forEach(Connection::close);
  }
}
