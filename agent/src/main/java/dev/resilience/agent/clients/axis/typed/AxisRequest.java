package dev.resilience.agent.clients.axis.typed;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.DeclaredLength;
import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.protocols.http.OutgoingBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Closing;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.weave.Site;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandle;
import java.net.Proxy;
import java.net.Socket;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Hashtable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import javax.xml.soap.SOAPException;
import org.apache.axis.AxisFault;
import org.apache.axis.AxisProperties;
import org.apache.axis.Message;
import org.apache.axis.MessageContext;
import org.apache.axis.components.net.TransportClientPropertiesFactory;
import org.apache.axis.soap.SOAP12Constants;
import org.apache.axis.soap.SOAPConstants;
import org.apache.axis.transport.http.ChunkedInputStream;
import org.apache.axis.transport.http.HTTPConstants;
import org.apache.axis.transport.http.HTTPSender;
import org.apache.axis.transport.http.SocketHolder;
import org.jspecify.annotations.Nullable;

/**
 * One request through Axis. Its context holds the outcome, unless the result is an {@link Answer}.
 */
final class AxisRequest extends TypedRequest<Answer> {
  private final HTTPSender sender;
  private final MethodHandle read;
  private final MessageContext context;
  private final Message message;
  private final URL url;
  private final String address;

  /** The view of the call is null unless a rule acts on the request. */
  private @Nullable CallView view;

  // These fields tell how far the running attempt has come.
  private boolean hasBegunToConnect;
  private boolean hasConnected;
  private @Nullable ResponseHead answered;
  private @Nullable Socket socket;

  AxisRequest(Site site, HTTPSender sender, MethodHandle read, MessageContext context, URL url) {
    super(site, new RequestLine(methodOf(context), url), sender);
    this.sender = sender;
    this.read = read;
    this.context = context;
    this.url = url;
    message = context.getRequestMessage();
    address = context.getStrProp(MessageContext.TRANS_URL);
  }

  private static boolean isSoap12(MessageContext context) {
    return SOAPConstants.SOAP12_CONSTANTS.equals(context.getSOAPConstants());
  }

  private static String methodOf(MessageContext context) {
    String own = isSoap12(context) ? context.getStrProp(SOAP12Constants.PROP_WEBMETHOD) : null;
    return own != null ? own : "POST";
  }

  /** Axis follows a redirect by calling itself with the same context. */
  boolean followsRedirect(MessageContext other) {
    if (other.equals(context)) {
      answered = null;
    }
    return other.equals(context);
  }

  ResilienceCall connecting() {
    hasBegunToConnect = true;
    return new OnExit(null, (none, thrown) -> hasConnected |= thrown == null);
  }

  /** Takes the arguments of {@code readFromSocket}, and returns its token. */
  @Nullable ResilienceCall headCame(Object[] arguments) {
    if (!context.equals(arguments[1])) {
      return null; // Axis is reading a fallback's answer.
    }
    Object status = context.getProperty(HTTPConstants.MC_HTTP_STATUS_CODE);
    if (status == null && view != null && isSoap12(context)) {
      // Axis would pass on an empty message, and fail only as it parses that.
      return Skipped.throwing(
          new EOFException("the server closed the connection without an answer"));
    }
    if (!(status instanceof Integer) || (Integer) status < 200) {
      return null;
    }
    HeaderMap headers = new HeaderMap();
    ((Map<?, ?>) arguments[3])
        .forEach((name, value) -> headers.add(name.toString(), value.toString().trim()));
    ResponseHead head = new ResponseHead((Integer) status, () -> HeaderMap.copyOf(headers));
    answered = head;
    socket = ((SocketHolder) arguments[0]).getSocket();
    if (view == null || head.status == 202) {
      return null;
    }
    long length = DeclaredLength.in(headers);
    InputStream body = (InputStream) arguments[2];
    if ("chunked".equalsIgnoreCase(headers.first("Transfer-Encoding"))) {
      // The chunks are decoded here and not by Axis, since only they show where the body ends.
      ((Map<?, ?>) arguments[3]).remove("transfer-encoding");
      body = new ChunkedInputStream(body);
    }
    UnaryOperator<InputStream> watcher = bodies.watcherOf(view, head, length, false);
    body = watcher == null ? body : watcher.apply(body);
    if (view.timeoutNanos() != Environment.NEVER
        && !ResponseHead.isEventStream(headers.first("Content-Type"))) {
      try {
        // Axis parses a body only after its transport has returned, but before the application's
        // call does. If the length is unknown, it too reads until the server closes the connection.
        body = bodies.readAhead(body, length);
      } catch (IOException failure) {
        return Skipped.throwing(failure);
      }
    }
    ResilienceCall token = new OnExit(null, (rest, thrown) -> {});
    token.replacements = new Object[] {arguments[0], context, body, arguments[3]};
    return token;
  }

  @Override
  protected HeaderMap headers() {
    HeaderMap headers = new HeaderMap();
    Answer.addHeaders(message, headers);
    Object own = context.getProperty(HTTPConstants.REQUEST_HEADERS);
    if (own instanceof Map) {
      ((Map<?, ?>) own)
          .forEach(
              (name, value) -> headers.add(String.valueOf(name).trim(), String.valueOf(value)));
    }
    String action = context.useSOAPAction() ? context.getSOAPActionURI() : null;
    return headers.with("SOAPAction", "\"" + (action == null ? "" : action) + "\"");
  }

  @Override
  protected HeaderMap headersAsSent() {
    try {
      return headers()
          .orImplied("Content-Type", message.getContentType(context.getSOAPConstants()));
    } catch (AxisFault unwritable) {
      return headers();
    }
  }

  /** An attachment may be a stream. */
  @Override
  protected OutgoingBody body() {
    return new OutgoingBody(
        line.method.equals("POST") ? -1 : 0,
        () ->
            message.getAttachmentsImpl() == null
                || message.getAttachmentsImpl().getAttachmentCount() == 0,
        this::write);
  }

  private void write(OutputStream out) throws IOException {
    try {
      if (line.method.equals("POST")) {
        message.writeTo(out);
      }
    } catch (SOAPException e) {
      throw new IOException(e);
    }
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    return hasBegunToConnect && !hasConnected;
  }

  /** A message that cannot be written fails before the connect. */
  @Override
  protected boolean isCallersFault(Throwable thrown) {
    return thrown instanceof AxisFault
        && !hasBegunToConnect
        && !Causes.include(thrown, TimedOut.class);
  }

  /** Every failure is an {@link AxisFault}. That is an I/O error too, and is not wrapped again. */
  @Override
  protected Throwable wrap(IOException failure) {
    return AxisFault.makeFault(failure);
  }

  @Override
  protected @Nullable Throwable unwrap(@Nullable Throwable thrown) {
    return thrown instanceof AxisFault && thrown.getCause() != null ? thrown.getCause() : thrown;
  }

  @Override
  protected boolean mayAddCredentials() {
    return context.getUsername() != null
        || url.getUserInfo() != null
        || context.getMaintainSession();
  }

  /** Axis takes its proxy and its socket factories from settings of the whole JVM. */
  @Override
  protected @Nullable Object networkRoute() {
    return hasOwnTransport() ? null : "";
  }

  @Override
  protected boolean hasOwnTransport() {
    return !TransportClientPropertiesFactory.create(line.scheme).getProxyHost().isEmpty()
        || AxisProperties.getProperty(
                line.isSecure() ? "axis.socketSecureFactory" : "axis.socketFactory")
            != null;
  }

  @Override
  protected @Nullable Object @Nullable [] prepare(CallView call) {
    if (view != null) {
      Closing.closeQuietly(socket);
      context.setProperty(MessageContext.TRANS_URL, address);
      context.removeProperty(HTTPConstants.MC_HTTP_STATUS_CODE);
      context.removeProperty(HTTPConstants.MC_HTTP_STATUS_MESSAGE);
      context.setResponseMessage(null);
    }
    view = call.snapshot();
    hasBegunToConnect = false;
    hasConnected = false;
    answered = null;
    return null;
  }

  @Override
  protected ResponseHead head(Answer answer) {
    return new ResponseHead(answer.status, () -> HeaderMap.copyOf(answer.headers));
  }

  /** Axis throws a fault with no cause for a status that it has no use for. */
  @Override
  protected @Nullable ResponseHead head(@Nullable Answer answer, @Nullable Throwable thrown) {
    if (answer != null) {
      return head(answer);
    }
    return thrown == null || (thrown instanceof AxisFault && thrown.getCause() == null)
        ? answered
        : null;
  }

  @Override
  protected Answer withHeader(Answer answer, String name, String value) {
    answer.addHeader(name, value);
    return answer;
  }

  private MessageContext newContext() {
    MessageContext other = new MessageContext(context.getAxisEngine());
    other.setSOAPConstants(context.getSOAPConstants());
    return other;
  }

  @Override
  @SuppressWarnings("JdkObsolete") // Axis asks for that type.
  protected CompletableFuture<Answer> respond(PlainResponse plain) throws Throwable {
    MessageContext other = newContext();
    other.setProperty(HTTPConstants.MC_HTTP_STATUS_CODE, plain.status);
    other.setProperty(HTTPConstants.MC_HTTP_STATUS_MESSAGE, "");
    Hashtable<String, String> headers = new Hashtable<>();
    plain
        .headers()
        .forEachValue((name, value) -> headers.put(name.toLowerCase(Locale.ROOT), value));
    InputStream body = new ByteArrayInputStream(plain.body());
    return CompletableFuture.completedFuture(
        Answer.of(
            other,
            () ->
                read.invoke(
                    sender, new SocketHolder(new Socket(Proxy.NO_PROXY)), other, body, headers)));
  }

  @Override
  @SuppressWarnings("JdkObsolete")
  protected CompletableFuture<Answer> sendTo(Alternate to) throws Throwable {
    MessageContext other = newContext();
    other.setProperty(MessageContext.TRANS_URL, to.uri.toString());
    other.setTimeout(context.getTimeout());
    other.setUseSOAPAction(context.useSOAPAction());
    other.setSOAPActionURI(context.getSOAPActionURI());
    List<String> copied =
        new ArrayList<>(
            Arrays.asList(MessageContext.HTTP_TRANSPORT_VERSION, SOAP12Constants.PROP_WEBMETHOD));
    if (to.forwardCredentials) {
      other.setUsername(context.getUsername());
      other.setPassword(context.getPassword());
      other.setMaintainSession(context.getMaintainSession());
      Collections.addAll(copied, HTTPConstants.HEADER_COOKIE, HTTPConstants.HEADER_COOKIE2);
    }
    copied.forEach(name -> other.setProperty(name, context.getProperty(name)));
    HeaderMap headers = to.headers.withoutFraming();
    headers.remove("SOAPAction");
    headers.remove("Content-Type");
    Hashtable<String, String> table = new Hashtable<>();
    headers.forEach((name, values) -> table.put(name, String.join(", ", values)));
    other.setProperty(HTTPConstants.REQUEST_HEADERS, table);
    Message copy = new Message(message.getSOAPPartAsBytes());
    copy.getMimeHeaders()
        .setHeader("Content-Type", Objects.requireNonNull(headersAsSent().first("Content-Type")));
    other.setRequestMessage(copy);
    return CompletableFuture.completedFuture(Answer.of(other, () -> sender.invoke(other)));
  }

  @Override
  protected void discard(Answer answer) {
    answer.close();
  }

  @Override
  protected CompletableFuture<?> deliver(CallView call, Answer answer) {
    Closing.closeQuietly(socket);
    AxisFault fault = answer.install(context);
    return fault != null ? failed(fault) : CompletableFuture.completedFuture(null);
  }
}
