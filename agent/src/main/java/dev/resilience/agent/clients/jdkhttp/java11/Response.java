package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.protocols.http.PlainResponse;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Optional;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A response that the agent made, or a real one with another body or headers. */
final class Response implements HttpResponse<Object>, HttpResponse.ResponseInfo {
  private final @Nullable HttpResponse<?> real;
  private final HttpRequest request;
  private final int status;
  private final HttpHeaders headers;
  private final @Nullable Object body;

  Response(HttpResponse<?> real, HttpHeaders headers, @Nullable Object body) {
    this.real = real;
    this.request = real.request();
    this.status = real.statusCode();
    this.headers = headers;
    this.body = body;
  }

  Response(HttpRequest request, PlainResponse plain, @Nullable Object body) {
    this.real = null;
    this.request = request;
    this.status = plain.status;
    this.headers = headersOf(plain.headers());
    this.body = body;
  }

  static HttpHeaders headersOf(HeaderMap headers) {
    return HttpHeaders.of(headers, (name, value) -> true);
  }

  @Override
  public int statusCode() {
    return status;
  }

  @Override
  public HttpRequest request() {
    return request;
  }

  @Override
  @SuppressWarnings("unchecked") // An earlier response has no body.
  public Optional<HttpResponse<Object>> previousResponse() {
    return real == null ? Optional.empty() : ((HttpResponse<Object>) real).previousResponse();
  }

  @Override
  public HttpHeaders headers() {
    return headers;
  }

  @Override
  public @Nullable Object body() {
    return body;
  }

  @Override
  public Optional<SSLSession> sslSession() {
    return real == null ? Optional.empty() : real.sslSession();
  }

  @Override
  public URI uri() {
    return request.uri();
  }

  @Override
  public HttpClient.Version version() {
    return real == null ? HttpClient.Version.HTTP_1_1 : real.version();
  }

  @Override
  public String toString() {
    return "(" + request.method() + " " + uri() + ") " + status;
  }
}
