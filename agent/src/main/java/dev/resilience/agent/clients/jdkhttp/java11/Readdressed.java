package dev.resilience.agent.clients.jdkhttp.java11;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A request with another address, headers or body. Java 11 has no builder that copies. */
final class Readdressed extends HttpRequest {
  private final HttpRequest original;
  private final URI uri;
  private final HttpHeaders headers;
  private final @Nullable BodyPublisher body;

  Readdressed(HttpRequest original, URI uri, HttpHeaders headers, @Nullable BodyPublisher body) {
    this.original = original;
    this.uri = uri;
    this.headers = headers;
    this.body = body;
  }

  @Override
  public Optional<BodyPublisher> bodyPublisher() {
    return Optional.ofNullable(body);
  }

  @Override
  public String method() {
    return original.method();
  }

  @Override
  public Optional<Duration> timeout() {
    return original.timeout();
  }

  @Override
  public boolean expectContinue() {
    return original.expectContinue();
  }

  @Override
  public URI uri() {
    return uri;
  }

  @Override
  public Optional<HttpClient.Version> version() {
    return original.version();
  }

  @Override
  public HttpHeaders headers() {
    return headers;
  }
}
