package legacy.http;

import java.io.IOException;
import java.util.Collections;
import org.apache.commons.httpclient.Cookie;
import org.apache.commons.httpclient.Header;
import org.apache.commons.httpclient.HttpClient;
import org.apache.commons.httpclient.HttpMethodBase;
import org.apache.commons.httpclient.HttpState;
import org.apache.commons.httpclient.MultiThreadedHttpConnectionManager;
import org.apache.commons.httpclient.UsernamePasswordCredentials;
import org.apache.commons.httpclient.auth.AuthScope;
import org.apache.commons.httpclient.methods.ByteArrayRequestEntity;
import org.apache.commons.httpclient.methods.EntityEnclosingMethod;
import org.apache.commons.httpclient.methods.GetMethod;
import org.apache.commons.httpclient.methods.InputStreamRequestEntity;
import org.apache.commons.httpclient.methods.PostMethod;
import org.apache.commons.httpclient.methods.PutMethod;

/** Commons HttpClient 3.1. */
public final class Apache3Driver extends Driver<HttpClient> {
  @Override
  HttpClient newClient(Ask ask) {
    MultiThreadedHttpConnectionManager pool = new MultiThreadedHttpConnectionManager();
    pool.getParams().setDefaultMaxConnectionsPerHost(ask.poolSize());
    pool.getParams().setMaxTotalConnections(ask.poolSize());
    HttpClient client = new HttpClient(pool);
    if (ask.proxyPort != 0) {
      client.getHostConfiguration().setProxy("127.0.0.1", ask.proxyPort);
    }
    return client;
  }

  @Override
  String send(HttpClient client, Ask ask) throws IOException {
    HttpMethodBase method = new GetMethod(ask.url);
    if (ask.body != null) {
      EntityEnclosingMethod write =
          ask.method.equals("PUT") ? new PutMethod(ask.url) : new PostMethod(ask.url);
      write.setRequestEntity(
          ask.streamed
              ? new InputStreamRequestEntity(ask.stream(), -1)
              : new ByteArrayRequestEntity(ask.bytes()));
      method = write;
    }
    ask.headers.forEach(method::addRequestHeader);
    HttpState state = new HttpState();
    if (ask.via == Ask.Via.COOKIE_STORE) {
      state.addCookie(new Cookie("127.0.0.1", "user", user, "/", -1, false));
    } else if (ask.via == Ask.Via.CHALLENGE) {
      state.setCredentials(AuthScope.ANY, new UsernamePasswordCredentials(user, "secret"));
    } else if (ask.via == Ask.Via.INTERCEPTOR) {
      client
          .getParams()
          .setParameter("http.default-headers", Collections.singleton(new Header("X-User", user)));
    }
    cancelledBy(ask, method::abort);
    try {
      int status = client.executeMethod(null, method, state);
      Header fallback = method.getResponseHeader(FALLBACK);
      return answer(
          status, fallback == null ? null : fallback.getValue(), method.getResponseBodyAsStream());
    } finally {
      method.releaseConnection();
    }
  }
}
