package dev.resilience.agent.outbound;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.charset.CodingErrorAction;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.MalformedChunkCodingException;
import org.apache.hc.core5.http.MessageConstraintException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.DefaultConnectionReuseStrategy;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.DefaultHttpResponseParserFactory;
import org.apache.hc.core5.http.impl.io.SocketHolder;
import org.apache.hc.core5.http.message.BasicHeader;
import org.apache.hc.core5.http.message.BasicLineParser;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.util.CharArrayBuffer;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** HttpCore's connection, made to refuse an answer that is cut short or that never ends. */
final class HttpConnection extends DefaultBHttpClientConnection {
  private static final int MAX_HEAD = 64 << 10;

  /** The lines between a body's chunks may be this long in all. */
  private static final int MAX_FRAMING = 1 << 20;

  /** A new connection is cheaper than reading an unwanted body that is longer than this. */
  private static final int MAX_SKIPPED = 256 << 10;

  /** A malformed header line must not hide the status, which says whether a write was made. */
  private static final class LenientLines extends BasicLineParser {
    @Override
    public Header parseHeader(CharArrayBuffer line) {
      int colon = Math.max(0, line.indexOf(':'));
      return new BasicHeader(
          line.substring(0, colon), line.substringTrimmed(colon + 1, line.length()));
    }
  }

  /** HttpCore takes the end of the input for the end of a head, and limits no head as a whole. */
  private final class BoundedInput extends FilterInputStream {
    BoundedInput(InputStream in) {
      super(in);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (bytesLeft <= 0) {
        throw new ProtocolException("the answer is too long");
      }
      int count = in.read(into, offset, length);
      if (count < 0) {
        throw new EOFException();
      }
      bytesLeft -= count;
      return count;
    }
  }

  private long bytesLeft;

  /** The last answer, until its body has been read. */
  private @Nullable ClassicHttpResponse unread;

  HttpConnection(Socket socket) throws IOException {
    this(socket, Http1Config.custom().setMaxLineLength(MAX_HEAD).setMaxHeaderCount(500).build());
  }

  private HttpConnection(Socket socket, Http1Config limits) throws IOException {
    super(
        limits,
        null,
        // With no encoder, HttpCore would change some bytes of a stored request's headers.
        ISO_8859_1
            .newEncoder()
            .onUnmappableCharacter(CodingErrorAction.REPLACE)
            .onMalformedInput(CodingErrorAction.REPLACE),
        null,
        null,
        null,
        new DefaultHttpResponseParserFactory(limits, new LenientLines(), null));
    bind(
        new SocketHolder(socket) {
          @Override
          protected InputStream getInputStream(Socket bound) throws IOException {
            return new BoundedInput(bound.getInputStream());
          }
        });
  }

  /** Reads an answer. Its body is read only if the status is 200 and the limit is above 0. */
  Reply receive(int maxBody) throws IOException {
    bytesLeft = MAX_HEAD;
    try {
      ClassicHttpResponse response;
      do {
        response = receiveResponseHeader();
      } while (response.getCode() < 200);
      boolean wanted = maxBody > 0 && response.getCode() == 200;
      unread = wanted ? null : response;
      return new Reply(response, wanted ? readBody(response, maxBody) : new byte[0]);
    } catch (HttpException
        | IllegalArgumentException
        | MessageConstraintException
        | MalformedChunkCodingException quotesTheAnswer) {
      throw new ProtocolException("the answer is not HTTP");
    }
  }

  /**
   * Reads past a body that was not wanted. Returns whether the answer has then ended, on a
   * connection that its server means to keep open.
   */
  boolean skipBody() {
    ClassicHttpResponse response = unread;
    unread = null;
    try {
      if (response == null
          || !DefaultConnectionReuseStrategy.INSTANCE.keepAlive(null, response, null)) {
        return false;
      }
      if (MessageSupport.canResponseHaveBody(null, response)) {
        readBody(response, MAX_SKIPPED);
      }
      return true;
    } catch (IOException | HttpException | IllegalArgumentException broken) {
      return false;
    }
  }

  /** Returns false if the server has closed the connection, or has sent more than its answer. */
  boolean staysQuiet(int millis) {
    try {
      return !isDataAvailable(Timeout.ofMilliseconds(Math.max(1, millis)));
    } catch (IOException closed) {
      return false;
    }
  }

  private byte[] readBody(ClassicHttpResponse response, int limit)
      throws IOException, HttpException {
    receiveResponseEntity(response);
    HttpEntity entity = response.getEntity();
    if (entity.getContentLength() < 0 && !entity.isChunked()) {
      throw new ProtocolException(
          "the answer has no Content-Length, so it could be cut short unnoticed");
    }
    bytesLeft = (long) limit + MAX_FRAMING;
    InputStream content = entity.getContent(); // Closing it would read on to its end.
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    byte[] piece = new byte[8192];
    for (int count = 0; count >= 0; count = content.read(piece)) {
      if (Math.max(entity.getContentLength(), body.size() + count) > limit) {
        throw new Reply.TooLargeException();
      }
      body.write(piece, 0, count);
    }
    return body.toByteArray();
  }
}
