package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.weave.Fields;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/** Opens a connection to another host with the settings of the application's own. */
final class Alternate {
  private Alternate() {}

  static HttpURLConnection open(Internals internals, HttpURLConnection own, URI uri)
      throws IOException, ReflectiveOperationException {
    Proxy proxy = internals.proxy.get(own);
    HttpURLConnection other =
        (HttpURLConnection)
            (proxy == null ? uri.toURL().openConnection() : uri.toURL().openConnection(proxy));
    other.setConnectTimeout(own.getConnectTimeout());
    other.setReadTimeout(own.getReadTimeout());
    other.setInstanceFollowRedirects(own.getInstanceFollowRedirects());
    other.setUseCaches(own.getUseCaches());
    internals.copyAuthenticator(own, other);
    HttpsURLConnection secure = secureFace(own);
    if (secure != null && other instanceof HttpsURLConnection) {
      ((HttpsURLConnection) other).setSSLSocketFactory(secure.getSSLSocketFactory());
      ((HttpsURLConnection) other).setHostnameVerifier(secure.getHostnameVerifier());
    }
    return other;
  }

  /** What the application holds of an HTTPS connection. */
  static @Nullable HttpsURLConnection secureFace(HttpURLConnection delegate) {
    Object face = Fields.read(delegate, "httpsURLConnection");
    return face instanceof HttpsURLConnection ? (HttpsURLConnection) face : null;
  }
}
