package dev.resilience.agent.outbound;

import java.net.ProtocolException;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpResponse;
import org.jspecify.annotations.Nullable;

/** A server's answer to one of the agent's own requests. */
public final class Reply {
  /** The answer's body is longer than its reader allows. */
  public static final class TooLargeException extends ProtocolException {
    private static final long serialVersionUID = 1;

    TooLargeException() {
      super("the answer is too large");
    }
  }

  private final HttpResponse head;
  private final byte[] body;

  Reply(HttpResponse head, byte[] body) {
    this.head = head;
    this.body = body;
  }

  public int status() {
    return head.getCode();
  }

  public @Nullable String header(String name) {
    Header header = head.getLastHeader(name);
    return header == null ? null : header.getValue();
  }

  /** The array is not copied, so each caller gets the same one. */
  public byte[] body() {
    return body;
  }
}
