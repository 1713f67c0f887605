package legacy.http;

import java.io.IOException;
import java.io.OutputStream;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.CookieManager;
import java.net.HttpCookie;
import java.net.HttpURLConnection;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;

/** HttpURLConnection, asked for its status with no call of {@code connect}. */
public class UrlConnectionDriver extends Driver<Proxy> {
  /** Calls {@code connect} first, as Spring does. */
  public static final class Connecting extends UrlConnectionDriver {
    @Override
    void open(HttpURLConnection connection) throws IOException {
      connection.connect();
    }
  }

  void open(HttpURLConnection connection) throws IOException {}

  @Override
  final Proxy newClient(Ask ask) {
    return ask.proxy();
  }

  @Override
  final String send(Proxy proxy, Ask ask) throws IOException {
    CookieHandler.setDefault(
        ask.via == Ask.Via.COOKIE_STORE ? cookies(new CookieManager(), ask) : null);
    Authenticator.setDefault(ask.via == Ask.Via.CHALLENGE ? authenticator() : null);
    HttpURLConnection connection =
        (HttpURLConnection)
            new URL(ask.url).openConnection(ask.ownProxyPort != 0 ? ask.proxy() : proxy);
    cancelledBy(ask, connection::disconnect);
    connection.setRequestMethod(ask.method);
    ask.headers.forEach(connection::setRequestProperty);
    if (ask.via == Ask.Via.INTERCEPTOR) {
      connection.setRequestProperty("X-User", user);
    }
    connection.setDoOutput(ask.body != null);
    if (ask.streamed) {
      connection.setChunkedStreamingMode(0);
    }
    open(connection);
    if (ask.body != null) {
      try (OutputStream out = connection.getOutputStream()) {
        out.write(ask.bytes());
      }
    }
    String fallback =
        connection.getHeaderField(FALLBACK); // Hides a failure, so the next line asks again.
    int status = connection.getResponseCode();
    return answer(
        status, fallback, status < 400 ? connection.getInputStream() : connection.getErrorStream());
  }

  static CookieManager cookies(CookieManager cookies, Ask ask) {
    HttpCookie cookie = new HttpCookie("user", user);
    cookie.setPath("/");
    cookie.setVersion(0);
    cookies.getCookieStore().removeAll();
    cookies.getCookieStore().add(URI.create(ask.url), cookie);
    return cookies;
  }

  static Authenticator authenticator() {
    return new Authenticator() {
      @Override
      protected PasswordAuthentication getPasswordAuthentication() {
        return new PasswordAuthentication(user, "secret".toCharArray());
      }
    };
  }
}
