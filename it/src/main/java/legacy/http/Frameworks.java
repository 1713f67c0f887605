package legacy.http;

import feign.Feign;
import feign.RequestLine;
import feign.Retryer;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Objects;
import okhttp3.RequestBody;
import okhttp3.ResponseBody;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.RestTemplate;
import retrofit2.Retrofit;
import retrofit2.http.Body;
import retrofit2.http.GET;
import retrofit2.http.POST;

/**
 * The same two calls through libraries that stand on an HTTP client. Each gives the body, or
 * throws.
 */
public final class Frameworks {
  private Frameworks() {}

  interface FeignShop {
    @RequestLine("GET /order")
    String read();

    @RequestLine("POST /order")
    String write(String body);
  }

  interface RetrofitShop {
    @GET("order")
    retrofit2.Call<ResponseBody> read();

    @POST("order")
    retrofit2.Call<ResponseBody> write(@Body RequestBody body);
  }

  public static @Nullable String restTemplate(String base, boolean post) {
    return call(new RestTemplate(new SimpleClientHttpRequestFactory()), base, post);
  }

  public static @Nullable String restTemplateOnApache(String base, boolean post) {
    return call(new RestTemplate(new HttpComponentsClientHttpRequestFactory()), base, post);
  }

  private static @Nullable String call(RestTemplate rest, String base, boolean post) {
    return post
        ? rest.postForObject(base + "/order", "pay", String.class)
        : rest.getForObject(base + "/order", String.class);
  }

  public static String feign(String base, boolean post) {
    FeignShop shop = Feign.builder().retryer(Retryer.NEVER_RETRY).target(FeignShop.class, base);
    return post ? shop.write("pay") : shop.read();
  }

  public static String feignWithKey(String base) {
    return Feign.builder()
        .retryer(Retryer.NEVER_RETRY)
        .requestInterceptor(request -> request.header("Idempotency-Key", "k"))
        .target(FeignShop.class, base)
        .write("pay");
  }

  /** With Feign's default of five attempts. A balancer gives each attempt to the next server. */
  public static String feignRetrying(String base, String next, boolean post) {
    Iterator<String> servers = Arrays.asList(base, next, next, next, next).iterator();
    FeignShop shop =
        Feign.builder()
            .retryer(new Retryer.Default(1, 1, 5))
            .requestInterceptor(request -> request.target(servers.next()))
            .target(FeignShop.class, base.equals(next) ? base : "http://shop");
    return post ? shop.write("pay") : shop.read();
  }

  public static String retrofit(String base, boolean post) throws IOException {
    RetrofitShop shop =
        new Retrofit.Builder().baseUrl(base + "/").build().create(RetrofitShop.class);
    retrofit2.Response<ResponseBody> response =
        (post ? shop.write(RequestBody.create(null, "pay")) : shop.read()).execute();
    if (!response.isSuccessful()) {
      throw new IOException("status " + response.code());
    }
    return Objects.requireNonNull(response.body()).string();
  }
}
