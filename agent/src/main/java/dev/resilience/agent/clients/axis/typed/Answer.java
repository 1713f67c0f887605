package dev.resilience.agent.clients.axis.typed;

import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.runtime.Closing;
import dev.resilience.agent.weave.Fields;
import java.io.IOException;
import java.util.Iterator;
import java.util.Locale;
import javax.xml.soap.MimeHeader;
import org.apache.axis.AxisFault;
import org.apache.axis.Message;
import org.apache.axis.MessageContext;
import org.apache.axis.transport.http.HTTPConstants;
import org.jspecify.annotations.Nullable;

/** What Axis has made of a response for a fallback: a message, a fault, or after a 202 neither. */
final class Answer {
  /** Has Axis handle a response. */
  interface Step {
    void run() throws Throwable;
  }

  final int status;
  final HeaderMap headers = new HeaderMap();
  private final @Nullable Message message;
  private final @Nullable AxisFault fault;

  private Answer(int status, @Nullable Message message, @Nullable AxisFault fault) {
    this.status = status;
    this.message = message;
    this.fault = fault;
    if (message != null) {
      addHeaders(message, headers);
    }
  }

  /** Runs the step, which leaves its outcome in this context. */
  static Answer of(MessageContext context, Step step) throws Throwable {
    AxisFault fault = null;
    try {
      step.run();
    } catch (AxisFault thrown) {
      fault = thrown;
    }
    Object status = context.getProperty(HTTPConstants.MC_HTTP_STATUS_CODE);
    if (status == null || (fault != null && fault.detail != null)) {
      throw fault != null ? fault : new IOException("no response");
    }
    return new Answer((Integer) status, context.getResponseMessage(), fault);
  }

  static void addHeaders(Message message, HeaderMap into) {
    for (Iterator<?> all = message.getMimeHeaders().getAllHeaders(); all.hasNext(); ) {
      MimeHeader header = (MimeHeader) all.next();
      into.add(header.getName(), header.getValue());
    }
  }

  /** Closes the socket behind a message that nobody will read. */
  void close() {
    Closing.closeQuietly(
        message == null ? null : Fields.read(message.getSOAPPart(), "currentMessage"));
  }

  void addHeader(String name, String value) {
    headers.add(name, value);
    if (message != null) {
      message.getMimeHeaders().addHeader(name.toLowerCase(Locale.ROOT), value);
    }
  }

  /**
   * Leaves the caller's context as if it had read this response, and returns the fault to throw, if
   * any.
   */
  @Nullable AxisFault install(MessageContext context) {
    context.setProperty(HTTPConstants.MC_HTTP_STATUS_CODE, status);
    context.setProperty(HTTPConstants.MC_HTTP_STATUS_MESSAGE, "");
    context.setResponseMessage(message);
    return fault;
  }
}
