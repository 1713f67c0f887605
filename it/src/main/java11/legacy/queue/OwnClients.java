package legacy.queue;

import java.io.IOException;
import java.security.KeyStore;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import okhttp3.OkHttpClient;
import okhttp3.RequestBody;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.http.client.methods.HttpPost;
import org.apache.http.impl.client.HttpClients;
import org.apache.http.message.BasicHeader;

/** Posts through clients that identify themselves below the request. Each gives the status. */
@SuppressWarnings("deprecation") // These calls are in every version.
public final class OwnClients {
  private OwnClients() {}

  public static int apache4DefaultHeader(String url) throws IOException {
    return HttpClients.custom()
        .setDefaultHeaders(List.of(new BasicHeader("Authorization", "Bearer 1")))
        .build()
        .execute(new HttpPost(url))
        .getStatusLine()
        .getStatusCode();
  }

  public static int apache4Keys(String url) throws Exception {
    return HttpClients.custom()
        .setSSLContext(Till.ownKeys())
        .build()
        .execute(new HttpPost(url))
        .getStatusLine()
        .getStatusCode();
  }

  public static int apache5Keys(String url) throws Exception {
    return org.apache.hc.client5.http.impl.classic.HttpClients.custom()
        .setConnectionManager(
            PoolingHttpClientConnectionManagerBuilder.create()
                .setSSLSocketFactory(
                    new org.apache.hc.client5.http.ssl.SSLConnectionSocketFactory(Till.ownKeys()))
                .build())
        .build()
        .execute(new org.apache.hc.client5.http.classic.methods.HttpPost(url))
        .getCode();
  }

  public static int okHttpKeys(String url) throws Exception {
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init((KeyStore) null);
    return new OkHttpClient.Builder()
        .sslSocketFactory(
            Till.ownKeys().getSocketFactory(), (X509TrustManager) trust.getTrustManagers()[0])
        .build()
        .newCall(
            new okhttp3.Request.Builder()
                .url(url)
                .post(RequestBody.create(null, new byte[0]))
                .build())
        .execute()
        .code();
  }
}
