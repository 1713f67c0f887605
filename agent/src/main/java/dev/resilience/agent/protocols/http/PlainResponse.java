package dev.resilience.agent.protocols.http;

/** A response that the agent makes or has kept, for an adapter to build in its client's types. */
public final class PlainResponse {
  /** Marks every response that is not the target's own. Its value is the kind of fallback. */
  public static final String FALLBACK_HEADER = "Resilience-Fallback";

  /** Marks the response of a drill. */
  public static final String INJECTED_HEADER = "Resilience-Injected";

  public final int status;
  private final HeaderMap headers;
  private final byte[] body;

  PlainResponse(int status, HeaderMap headers, byte[] body) {
    this.status = status;
    this.headers = headers.withoutFraming();
    this.headers.add("Content-Length", Integer.toString(body.length));
    this.body = body;
  }

  static PlainResponse empty(int status) {
    return new PlainResponse(status, new HeaderMap(), new byte[0]);
  }

  /** Returns what {@code inject: {status: ...}} answers. */
  public static PlainResponse injected(int status) {
    return empty(status).with(INJECTED_HEADER, "true");
  }

  PlainResponse with(String header, String value) {
    return new PlainResponse(status, headers().with(header, value), body);
  }

  /** Returns a copy, as {@link #body} does, since a client may hand it to the application. */
  public HeaderMap headers() {
    return HeaderMap.copyOf(headers);
  }

  public byte[] body() {
    return body.clone();
  }
}
