package dev.resilience.agent.observe.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.resilience.agent.observe.view.RecentEvents;
import dev.resilience.agent.runtime.Closing;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Map;

/** One request and its response, or one stream of events. Each stage has a deadline. */
final class Connection {
  private static final int MAX_HEAD_BYTES = 16_384;
  private static final long STAGE_TIMEOUT_NANOS = 30_000_000_000L;
  private static final long HEARTBEAT_NANOS = 15_000_000_000L;

  /** The JDK copies all that it is asked to write into native memory, and keeps that memory. */
  private static final int MAX_WRITE_BYTES = 65_536;

  private static final byte[] NOTHING = {};

  private enum Stage {
    READING,
    ANSWERING,
    STREAMING,

    /**
     * Closing with input unread would reset the connection, and the client could lose its response.
     */
    AWAITING_CLOSE
  }

  private final Environment environment;
  private final SocketChannel channel;
  private final SelectionKey key;
  private final ByteBuffer input = ByteBuffer.allocate(MAX_HEAD_BYTES);
  private Stage stage = Stage.READING;
  private long stageBeganAt;
  private byte[] output = NOTHING;
  private int sent;
  private long lastEventId;

  Connection(Environment environment, SocketChannel channel, Selector selector) throws IOException {
    this.environment = environment;
    this.channel = channel;
    stageBeganAt = environment.now();
    try {
      key = channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
    } catch (IOException e) {
      Closing.closeQuietly(channel);
      throw e;
    }
  }

  void serve(Pages pages) {
    boolean goesOn = false;
    try {
      goesOn = isOpen() && environment.now() - stageBeganAt < STAGE_TIMEOUT_NANOS && advance(pages);
    } catch (IOException clientLeft) {
      // The connection is closed below.
    } finally {
      if (!goesOn) {
        close();
      }
    }
  }

  private boolean advance(Pages pages) throws IOException {
    if (stage != Stage.ANSWERING) {
      if (stage != Stage.READING) {
        input.clear();
      }
      int read = channel.read(input);
      if (read < 0) {
        return false;
      }
      if (read > 0 && stage == Stage.READING) {
        answerIfWhole(pages);
      }
    }
    if (stage == Stage.STREAMING && heldBytes() == 0) {
      stream(pages.recentEvents());
    }
    boolean allSent = write();
    if (allSent && stage == Stage.ANSWERING) {
      channel.shutdownOutput();
      enter(Stage.AWAITING_CLOSE, NOTHING);
    }
    key.interestOps(allSent ? SelectionKey.OP_READ : SelectionKey.OP_WRITE);
    return true;
  }

  private void answerIfWhole(Pages pages) {
    String text = new String(input.array(), 0, input.position(), ISO_8859_1).replace("\r", "");
    int end = text.indexOf("\n\n");
    if (end < 0) {
      if (!input.hasRemaining()) {
        enter(
            Stage.ANSWERING, Response.refusal(431, "the request is longer than 16 KB").bytes(true));
      }
      return;
    }
    Request request = Request.parse(text.substring(0, end));
    if (request == null) {
      enter(Stage.ANSWERING, Response.refusal(400, "this is not an HTTP/1 request").bytes(true));
      return;
    }
    Response response = pages.answer(request);
    boolean withBody = !request.method.equals("HEAD");
    lastEventId = Math.min(request.lastEventId(), pages.recentEvents().lastId());
    enter(
        response.isStream() && withBody ? Stage.STREAMING : Stage.ANSWERING,
        response.bytes(withBody));
  }

  /**
   * A client that falls behind is given the events that are still kept, so nothing queues for it.
   */
  private void stream(RecentEvents recentEvents) {
    StringBuilder text = new StringBuilder();
    for (Map.Entry<Long, Event> event : recentEvents.after(lastEventId).entrySet()) {
      lastEventId = event.getKey();
      text.append("id: " + lastEventId + "\ndata: " + RecentEvents.json(event) + "\n\n");
    }
    if (text.length() == 0 && environment.now() - stageBeganAt >= HEARTBEAT_NANOS) {
      text.append(":\n\n");
    }
    if (text.length() > 0) {
      enter(Stage.STREAMING, text.toString().getBytes(UTF_8));
    }
  }

  private void enter(Stage next, byte[] toSend) {
    stage = next;
    stageBeganAt = environment.now();
    output = toSend;
    sent = 0;
  }

  /** Returns whether all has been sent. */
  private boolean write() throws IOException {
    while (sent < output.length) {
      int written =
          channel.write(
              ByteBuffer.wrap(output, sent, Math.min(MAX_WRITE_BYTES, output.length - sent)));
      if (written == 0) {
        return false;
      }
      sent += written;
    }
    output = NOTHING;
    return true;
  }

  int heldBytes() {
    return output.length;
  }

  boolean isOpen() {
    return channel.isOpen();
  }

  void close() {
    output = NOTHING;
    Closing.closeQuietly(channel);
  }
}
