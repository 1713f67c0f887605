package dev.resilience.agent.clients.jetty;

import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.protocols.http.SendQueues;
import dev.resilience.agent.protocols.http.StreamedCopy;
import dev.resilience.agent.protocols.http.Upload;
import dev.resilience.agent.weave.Fields;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The body of a request: a {@code ContentProvider} in version 9.4, and a {@code Request.Content}
 * after it.
 */
final class RequestBody {
  private static final Pattern IN_MEMORY =
      Pattern.compile(
          "org\\.eclipse\\.jetty\\.client\\.(util\\.)?(String|Bytes|ByteBuffer|Form)(ContentProvider|RequestContent)");

  /** The client's object for the body is null if the request has none. */
  private final @Nullable Object own;

  /** Versions 10 and 11 put an adapter around a {@code ContentProvider}. */
  private final @Nullable Object source;

  /** The copy of a streamed body, if one is made. */
  private volatile @Nullable StreamedCopy copy;

  private final Api api;
  private final Object request;

  RequestBody(Api api, Object request) {
    this.api = api;
    this.request = request;
    own = Api.call(request, Api.has(request, "getBody") ? "getBody" : "getContent");
    source =
        own != null && own.getClass().getSimpleName().equals("RequestContentAdapter")
            ? Fields.read(own, "provider")
            : own;
  }

  long length() {
    return own == null ? 0 : (Long) Api.get(own, "getLength");
  }

  @Nullable String type() {
    return own != null && Api.has(own, "getContentType")
        ? (String) Api.call(own, "getContentType")
        : null;
  }

  /** Copies the body as the client writes it. Spring's request factory needs Jetty 12 for that. */
  void startCopy() {
    StreamedCopy made = new StreamedCopy(length());
    copy = made;
    api.listenTo(
        request,
        "Content",
        (method, arguments) -> {
          if (made.whole() == null) {
            byte[] part = BodyWatch.bytesOf((ByteBuffer) arguments[1]);
            made.add(part, 0, part.length);
          }
        });
    api.listenTo(request, "Success", (method, arguments) -> made.end());
  }

  /** Reports the body's progress. The client tells of a buffer only once it has written it all. */
  void reportTo(Upload upload) {
    long length = length();
    if (length > Upload.SMALL_BYTES) {
      api.listenTo(request, "Begin", (method, arguments) -> upload.moved(length, this::ports));
    }
    if (length != 0) {
      api.listenTo(
          request,
          "Content",
          (method, arguments) -> upload.moved(((ByteBuffer) arguments[1]).capacity(), this::ports));
    }
  }

  private int ports() {
    Object connection = Fields.follow(Api.exchanges(request).peekLast(), "_channel", "connection");
    Object socket = Fields.get(connection, "getEndPoint");
    return SendQueues.keyOfAddresses(
        Fields.get(socket, api.is12 ? "getLocalSocketAddress" : "getLocalAddress"),
        Fields.get(socket, api.is12 ? "getRemoteSocketAddress" : "getRemoteAddress"));
  }

  private @Nullable BodyCopy copied() {
    StreamedCopy made = copy;
    return made == null ? null : made.whole();
  }

  void release() {
    StreamedCopy made = copy;
    if (made != null) {
      made.release();
    }
  }

  boolean startsOver() {
    return copied() != null
        || source == null
        || IN_MEMORY.matcher(source.getClass().getName()).matches();
  }

  /** Gives a request this body, from its start. */
  void giveTo(Object sent) {
    BodyCopy whole = copied();
    Object body =
        whole == null
            ? own
            : api.make("BytesRequestContent", type(), new byte[][] {whole.toByteArray()});
    if (body != null && Api.has(body, "rewind")) {
      Api.call(body, "rewind");
    }
    if (body != null) {
      Api.call(sent, Api.has(sent, "body") ? "body" : "content", body);
    }
  }

  /** Frees whoever is writing a body that will never be sent. */
  void fail(Throwable cause) {
    String method = own != null && Api.has(own, "fail") ? "fail" : "failed";
    if (own != null && !startsOver() && Api.has(own, method)) {
      Api.call(own, method, cause);
    }
  }

  void writeTo(OutputStream out) throws IOException {
    BodyCopy whole = copied();
    if (whole != null) {
      whole.writeTo(out);
      return;
    }
    for (String field : Arrays.asList("bytes", "buffers", "byteBuffers")) {
      Object parts = Fields.read(source, field);
      if (parts != null) {
        for (Object part :
            parts instanceof Collection ? ((Collection<?>) parts).toArray() : (Object[]) parts) {
          out.write(
              part instanceof ByteBuffer ? BodyWatch.bytesOf((ByteBuffer) part) : (byte[]) part);
        }
        return;
      }
    }
    if (source != null) {
      throw new IOException("the body is not at hand");
    }
  }
}
