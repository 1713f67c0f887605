package legacy.queue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.security.KeyStore;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import okhttp3.OkHttpClient;
import okhttp3.RequestBody;
import org.apache.commons.httpclient.HostConfiguration;
import org.apache.commons.httpclient.HttpClient;
import org.apache.commons.httpclient.methods.PostMethod;
import org.apache.commons.httpclient.protocol.Protocol;
import org.apache.commons.httpclient.protocol.ProtocolSocketFactory;
import org.apache.commons.httpclient.protocol.SSLProtocolSocketFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.http.HttpHost;
import org.apache.http.client.config.RequestConfig;
import org.apache.http.client.methods.HttpPost;
import org.apache.http.conn.routing.HttpRoute;
import org.apache.http.impl.client.HttpClients;
import org.apache.http.message.BasicHeader;

/**
 * Posts through clients that add a route or an identity below the request. Each gives the status.
 */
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
    return post(
        new OkHttpClient.Builder()
            .sslSocketFactory(
                Till.ownKeys().getSocketFactory(), (X509TrustManager) trust.getTrustManagers()[0]),
        url);
  }

  public static int apache3RequestProxy(String url) throws IOException {
    HostConfiguration host = new HostConfiguration();
    host.setProxy("127.0.0.1", URI.create(url).getPort());
    return new HttpClient().executeMethod(host, new PostMethod(url));
  }

  public static int apache3Protocol(String url) throws IOException {
    ProtocolSocketFactory own = new SSLProtocolSocketFactory() {};
    Protocol.registerProtocol("https", new Protocol("https", own, 443));
    try {
      return new HttpClient().executeMethod(new PostMethod(url));
    } finally {
      Protocol.unregisterProtocol("https");
    }
  }

  public static int apache4RequestProxy(String url) throws IOException {
    HttpPost post = new HttpPost(url);
    post.setConfig(RequestConfig.custom().setProxy(proxy(url)).build());
    return HttpClients.createDefault().execute(post).getStatusLine().getStatusCode();
  }

  public static int apache4RoutePlanner(String url) throws IOException {
    return HttpClients.custom()
        .setRoutePlanner(
            (target, request, context) -> new HttpRoute(target, null, proxy(url), true))
        .build()
        .execute(new HttpPost(url))
        .getStatusLine()
        .getStatusCode();
  }

  public static int apache5RequestProxy(String url) throws IOException {
    var post = new org.apache.hc.client5.http.classic.methods.HttpPost(url);
    post.setConfig(
        org.apache.hc.client5.http.config.RequestConfig.custom()
            .setProxy(new org.apache.hc.core5.http.HttpHost("127.0.0.1", URI.create(url).getPort()))
            .build());
    return org.apache.hc.client5.http.impl.classic.HttpClients.createDefault()
        .execute(post)
        .getCode();
  }

  public static int okHttpProxySelector(String url) throws IOException {
    return post(
        new OkHttpClient.Builder()
            .proxySelector(
                ProxySelector.of(
                    new InetSocketAddress(
                        InetAddress.getLoopbackAddress(), URI.create(url).getPort()))),
        url);
  }

  /** The target's own port stands in for a proxy that is down. */
  private static HttpHost proxy(String url) {
    return new HttpHost("127.0.0.1", URI.create(url).getPort());
  }

  private static int post(OkHttpClient.Builder client, String url) throws IOException {
    return client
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
