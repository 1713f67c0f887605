package legacy.http;

import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import org.apache.commons.httpclient.Cookie;
import org.apache.commons.httpclient.Header;
import org.apache.commons.httpclient.HostConfiguration;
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
import org.apache.commons.httpclient.methods.multipart.ByteArrayPartSource;
import org.apache.commons.httpclient.methods.multipart.FilePart;
import org.apache.commons.httpclient.methods.multipart.MultipartRequestEntity;
import org.apache.commons.httpclient.methods.multipart.Part;
import org.apache.commons.httpclient.methods.multipart.PartSource;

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
      if (ask.wrapped) {
        write.setRequestEntity(
            new MultipartRequestEntity(
                new Part[] {new FilePart("file", readOnce(ask))}, write.getParams()));
      }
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
      HostConfiguration route = null;
      if (ask.ownProxyPort != 0) {
        route = new HostConfiguration();
        route.setProxy("127.0.0.1", ask.ownProxyPort);
      }
      int status = client.executeMethod(route, method, state);
      Header fallback = method.getResponseHeader(FALLBACK);
      return answer(
          status, fallback == null ? null : fallback.getValue(), method.getResponseBodyAsStream());
    } finally {
      method.releaseConnection();
    }
  }

  private static PartSource readOnce(Ask ask) {
    InputStream once = ask.stream();
    return new ByteArrayPartSource("file", ask.bytes()) {
      @Override
      public InputStream createInputStream() {
        return once;
      }
    };
  }
}
