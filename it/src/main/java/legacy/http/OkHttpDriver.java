package legacy.http;

import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.Cookie;
import okhttp3.CookieJar;
import okhttp3.Credentials;
import okhttp3.HttpUrl;
import okhttp3.Interceptor;
import okhttp3.MediaType;
import okhttp3.MultipartBody;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.BufferedSink;
import okio.Okio;
import org.jspecify.annotations.Nullable;

/** OkHttp, through {@code execute}. */
public class OkHttpDriver extends Driver<OkHttpClient> {
  /** Through {@code enqueue}. */
  public static final class Enqueuing extends OkHttpDriver {
    @Override
    Response exchange(Call call) throws Exception {
      CompletableFuture<Response> answer = new CompletableFuture<>();
      call.enqueue(
          new Callback() {
            @Override
            public void onResponse(Call same, Response response) {
              answer.complete(response);
            }

            @Override
            public void onFailure(Call same, IOException failure) {
              answer.completeExceptionally(failure);
            }
          });
      return answer.get();
    }
  }

  /** With the compression of request bodies that later releases of version 5 have. */
  public static final class Gzipping extends OkHttpDriver {
    @Override
    Request build(Request.Builder request) throws ReflectiveOperationException {
      Request.Builder.class.getMethod("gzip").invoke(request);
      return request.build();
    }
  }

  /** An interceptor gives each call its user's cookies, as it can from version 5.4. */
  public static final class WithCookiesOfCall extends OkHttpDriver {
    @Override
    OkHttpClient.Builder builder() {
      return super.builder()
          .addInterceptor(
              chain -> {
                try {
                  Object own =
                      Interceptor.Chain.class
                          .getMethod("withCookieJar", CookieJar.class)
                          .invoke(chain, new CookiesOfUser());
                  return ((Interceptor.Chain) own).proceed(chain.request());
                } catch (ReflectiveOperationException e) {
                  throw new LinkageError("withCookieJar", e);
                }
              });
    }
  }

  private static final class CookiesOfUser implements CookieJar {
    @Override
    public void saveFromResponse(HttpUrl url, List<Cookie> cookies) {}

    @Override
    public List<Cookie> loadForRequest(HttpUrl url) {
      return Collections.singletonList(Cookie.parse(url, "user=" + user));
    }
  }

  /** Over HTTP/2 with no TLS. */
  public static final class Http2 extends OkHttpDriver {
    @Override
    OkHttpClient.Builder builder() {
      return super.builder()
          .protocols(Collections.singletonList(okhttp3.Protocol.H2_PRIOR_KNOWLEDGE));
    }
  }

  Response exchange(Call call) throws Exception {
    return call.execute();
  }

  Request build(Request.Builder request) throws ReflectiveOperationException {
    return request.build();
  }

  OkHttpClient.Builder builder() {
    return new OkHttpClient.Builder()
        .readTimeout(1, TimeUnit.HOURS)
        .retryOnConnectionFailure(!Boolean.getBoolean("okhttp.sendsOnce"));
  }

  @Override
  final OkHttpClient newClient(Ask ask) {
    OkHttpClient.Builder client =
        ask.ownProxyPort != 0 ? builder().proxySelector(BY_USER) : builder().proxy(ask.proxy());
    if (ask.patienceMillis > 0) {
      client.callTimeout(ask.patienceMillis, TimeUnit.MILLISECONDS);
    }
    if (ask.buffers) {
      client.addNetworkInterceptor(
          chain -> {
            Response response = chain.proceed(chain.request());
            Objects.requireNonNull(response.body()).source().request(Long.MAX_VALUE);
            return response;
          });
    }
    if (ask.via == Ask.Via.INTERCEPTOR) {
      client.addNetworkInterceptor(
          chain -> chain.proceed(chain.request().newBuilder().header("X-User", user).build()));
    } else if (ask.via == Ask.Via.CHALLENGE) {
      client.authenticator(
          (route, response) ->
              response
                  .request()
                  .newBuilder()
                  .header("Authorization", Credentials.basic(user, "secret"))
                  .build());
    } else if (ask.via == Ask.Via.COOKIE_STORE) {
      client.cookieJar(new CookiesOfUser());
    }
    return client.build();
  }

  @Override
  final String send(OkHttpClient client, Ask ask) throws Exception {
    Request.Builder request = new Request.Builder().url(ask.url);
    ask.headers.forEach(request::header);
    if (ask.body != null) {
      RequestBody body =
          ask.streamed ? streamed(ask.stream()) : RequestBody.create(null, ask.bytes());
      request.method(
          ask.method, ask.wrapped ? new MultipartBody.Builder().addPart(body).build() : body);
    }
    Call call = client.newCall(build(request));
    cancelledBy(ask, call::cancel);
    try (Response response = exchange(call)) {
      return answer(
          response.code(),
          response.header(FALLBACK),
          Objects.requireNonNull(response.body()).byteStream());
    }
  }

  /** Does not say that it can be written only once, as few such bodies do. */
  private static RequestBody streamed(InputStream once) {
    return new RequestBody() {
      @Override
      public @Nullable MediaType contentType() {
        return null;
      }

      @Override
      public void writeTo(BufferedSink sink) throws IOException {
        sink.writeAll(Okio.source(once));
      }
    };
  }
}
