package dev.resilience.agent.protocols.http;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A response that the agent makes or has kept, for an adapter to spell in its client's types. */
public final class PlainResponse {
  public final int status;

  /** By name, in any letter case. */
  public final Map<String, List<String>> headers;

  private final byte[] body;

  public PlainResponse(int status, Map<String, List<String>> headers, byte[] body) {
    Map<String, List<String>> own = HeaderMaps.create();
    own.putAll(headers);
    own.remove("Transfer-Encoding");
    own.put("Content-Length", Collections.singletonList(Integer.toString(body.length)));
    this.status = status;
    this.headers = Collections.unmodifiableMap(own);
    this.body = body;
  }

  /** What {@code inject: {status: ...}} answers. */
  public static PlainResponse injected(int status) {
    return new PlainResponse(status, Collections.emptyMap(), new byte[0])
        .with(HttpOperation.INJECTED_HEADER, "true");
  }

  public PlainResponse with(String header, String value) {
    Map<String, List<String>> more = new LinkedHashMap<>(headers);
    more.put(header, Collections.singletonList(value));
    return new PlainResponse(status, more, body);
  }

  /** A copy, since a client may hand its array to the application. */
  public byte[] body() {
    return body.clone();
  }
}
