package legacy.results;

import feign.Feign;
import feign.RequestLine;
import feign.Retryer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.client.HttpServerErrorException;
import org.springframework.web.client.RestTemplate;

/** Methods that end in the exceptions of real clients. */
@SuppressWarnings("DoNotCallSuggester")
public final class Throwing {
  private static final AtomicInteger runs = new AtomicInteger();

  private Throwing() {}

  /** Only Feign's proxy implements it. */
  public interface Shop {
    @RequestLine("GET")
    String item();

    @RequestLine("GET")
    feign.Response response();
  }

  static final class Busy extends Exception {
    private static final long serialVersionUID = 1;
  }

  static final class CallTimeoutException extends Exception {
    private static final long serialVersionUID = 1;
  }

  public static String feign(String url) {
    return Feign.builder().retryer(Retryer.NEVER_RETRY).target(Shop.class, url).item();
  }

  public static @Nullable String spring(String url) {
    return new RestTemplate().getForObject(url, String.class);
  }

  public static String wrapped(String url) {
    try {
      return String.valueOf(new RestTemplate().getForObject(url, String.class));
    } catch (RuntimeException e) {
      throw new IllegalStateException(e);
    }
  }

  public static String retrofit(String url) {
    throw new retrofit2.HttpException(errorResponse(url));
  }

  /** Returns the status of a response that Feign does not throw, or 0 after a fallback. */
  public static int feignResponse(String url) {
    try (feign.Response response = Feign.builder().target(Shop.class, url).response()) {
      return response == null ? 0 : response.status();
    }
  }

  /** Does the same for a response of Retrofit's, which comes later. */
  public static int retrofitResponse(String url) {
    retrofit2.Response<String> response = later(url).join();
    return response == null ? 0 : response.code();
  }

  static CompletableFuture<retrofit2.Response<String>> later(String url) {
    return CompletableFuture.completedFuture(errorResponse(url));
  }

  private static retrofit2.Response<String> errorResponse(String url) {
    int status = Integer.parseInt(url.substring(url.lastIndexOf('/') + 1));
    return retrofit2.Response.error(status, okhttp3.ResponseBody.create(null, ""));
  }

  public static String listed() {
    throw new HttpServerErrorException(HttpStatus.NOT_IMPLEMENTED);
  }

  public static int busy() throws Busy {
    if (runs.incrementAndGet() < 3) {
      throw new Busy();
    }
    return runs.get();
  }

  public static String ownTimeout() throws CallTimeoutException {
    throw new CallTimeoutException();
  }

  static CompletableFuture<String> hangs() {
    return new CompletableFuture<>();
  }

  static String afterHang(TimeoutException why) {
    return "after a timeout";
  }

  static String afterHang(Throwable why) {
    return "after anything";
  }

  public static String awaitHang() {
    return hangs().join();
  }
}
