package dev.resilience.agent.clients.webclient.typed;

import dev.resilience.agent.protocols.http.Interposed;
import dev.resilience.agent.weave.Fields;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.Buffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.io.Resource;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.codec.multipart.Part;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.web.reactive.function.BodyInserter;
import org.springframework.web.reactive.function.BodyInserters;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ExchangeStrategies;
import reactor.core.Fuseable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Request bodies. No API says whether one can be written twice, so this goes by what it holds. */
final class RequestBodies {
  private static final long WRITE_SECONDS = 10;

  private RequestBodies() {}

  /** Whether the inserter is one of Spring's own, which add no header of the application's. */
  static boolean isSprings(BodyInserter<?, ?> body) {
    return body.getClass().getName().startsWith(BodyInserters.class.getName() + "$");
  }

  static boolean isReplayable(BodyInserter<?, ?> body) {
    if (!isSprings(body) || body instanceof BodyInserters.MultipartInserter) {
      return false;
    }
    return Arrays.stream(body.getClass().getDeclaredFields())
        .allMatch(field -> isValue(Fields.read(body, field.getName())));
  }

  private static boolean isValue(@Nullable Object held) {
    if (held instanceof Fuseable.ScalarCallable) {
      try {
        return isValue(((Callable<?>) held).call());
      } catch (Exception failed) {
        return false;
      }
    }
    if (held instanceof MultiValueMap) {
      return ((MultiValueMap<?, ?>) held)
          .values().stream()
              .allMatch(parts -> parts == null || parts.stream().allMatch(RequestBodies::isValue));
    }
    if (held instanceof HttpEntity) {
      return isValue(((HttpEntity<?>) held).getBody());
    }
    if (held instanceof Resource) {
      return !((Resource) held).isOpen();
    }
    return !(held instanceof Publisher
        || held instanceof ReactiveAdapter
        || held instanceof Executor
        || held instanceof DataBuffer
        || held instanceof Buffer
        || held instanceof AutoCloseable
        || held instanceof Iterator
        || held instanceof Part
        || (held != null && held.getClass().getName().startsWith("io.netty.")));
  }

  /**
   * Writes a request as its connector would have it written. Returns its headers, with those that
   * its codec adds.
   */
  static HttpHeaders write(ClientRequest request, ExchangeStrategies strategies, OutputStream bytes)
      throws IOException {
    HttpHeaders headers = new HttpHeaders();
    Interposed.Handler sink =
        (method, arguments, none) -> {
          switch (method) {
            case "getHeaders":
              return headers;
            case "getCookies":
              return new LinkedMultiValueMap<>();
            case "getAttributes":
              return new HashMap<>();
            case "getMethod":
              return request.method();
            case "getURI":
              return request.url();
            case "bufferFactory":
              return DefaultDataBufferFactory.sharedInstance;
            case "setComplete":
              return Mono.empty();
            case "writeWith":
              return Flux.from((Publisher<?>) Objects.requireNonNull(arguments[0]))
                  .doOnNext(buffer -> copy((DataBuffer) buffer, bytes))
                  .then();
            default:
              throw new UnsupportedOperationException(method);
          }
        };
    ClientHttpRequest out = Interposed.before(request, ClientHttpRequest.class, sink);
    try {
      request.writeTo(out, strategies).block(Duration.ofSeconds(WRITE_SECONDS));
    } catch (RuntimeException e) {
      throw new IOException(e);
    }
    return headers;
  }

  private static void copy(DataBuffer buffer, OutputStream out) {
    try {
      out.write(ResponseBodies.bytesOf(buffer));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
