package dev.resilience.agent.clients.method;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.spi.CallStack;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads the HTTP status that a client's exception or response carries. */
final class HttpStatuses {
  static final int NONE = -1;

  /**
   * Each row has an exception class, then the getters that lead to its status. The first row that
   * fits the library's version counts.
   */
  private static final String[] CARRIERS = {
    "feign.FeignException status",
    "org.springframework.web.client.RestClientResponseException getRawStatusCode",
    "org.springframework.web.client.RestClientResponseException getStatusCode value",
    "org.springframework.web.client.HttpStatusCodeException getStatusCode value",
    "org.springframework.web.reactive.function.client.WebClientResponseException getRawStatusCode",
    "org.springframework.web.reactive.function.client.WebClientResponseException getStatusCode value",
    "org.springframework.web.server.ResponseStatusException getStatusCode value",
    "org.springframework.web.server.ResponseStatusException getStatus value",
    "javax.ws.rs.WebApplicationException getResponse getStatus",
    "jakarta.ws.rs.WebApplicationException getResponse getStatus",
    "com.sun.jersey.api.client.UniformInterfaceException getResponse getStatus",
    "retrofit2.HttpException code",
    "retrofit.RetrofitError getResponse getStatus",
    "org.apache.http.client.HttpResponseException getStatusCode",
    "org.apache.hc.client5.http.HttpResponseException getStatusCode"
  };

  /** These clients throw nothing for a status if the method declares their class of response. */
  private static final String[] RESPONSES = {"retrofit2.Response code", "feign.Response status"};

  private HttpStatuses() {}

  static boolean isResponse(String className) {
    return Arrays.stream(RESPONSES).anyMatch(row -> isRowOf(row, className));
  }

  /** Returns {@link #NONE} for any other result than a client's response, and for a 2xx. */
  static int ofResult(@Nullable Object result) {
    return result == null ? NONE : read(RESPONSES, result, result.getClass());
  }

  /**
   * Returns {@link #NONE} if the exception has no status. A 2xx is none either: it comes with a
   * body that could not be read, and says nothing about that failure.
   */
  static int of(Throwable thrown) {
    for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
      int status = read(CARRIERS, thrown, type);
      if (status != NONE) {
        return status;
      }
    }
    return NONE;
  }

  private static int read(String[] rows, Object carrier, Class<?> type) {
    for (String row : rows) {
      Object status = isRowOf(row, type.getName()) ? follow(carrier, row.split(" ", -1)) : null;
      if (status instanceof Integer) {
        return (Integer) status >= 300 ? (Integer) status : NONE;
      }
    }
    return NONE;
  }

  private static boolean isRowOf(String row, String className) {
    return row.startsWith(className) && row.startsWith(" ", className.length());
  }

  private static @Nullable Object follow(Object carrier, String[] row) {
    CallStack stack = CallStack.beginOwnCalls();
    try {
      Object value = carrier;
      for (int i = 1; value != null && i < row.length; i++) {
        value = Access.lookup().unreflect(value.getClass().getMethod(row[i])).invoke(value);
      }
      return value;
    } catch (Throwable notInThisVersion) {
      return null;
    } finally {
      stack.endOwnCalls();
    }
  }
}
