package dev.resilience.rules.read;

import dev.resilience.rules.MethodPattern;
import dev.resilience.rules.Rule;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The methods of supported clients. A rule that names one is an HTTP or a JDBC rule. */
final class ClientApis {
  private ClientApis() {}

  static Rule.Kind kindOf(MethodPattern pattern) {
    String type = pattern.exactType();
    if (type != null) {
      for (String name : methodsOf(type)) {
        if (pattern.matchesName(name)) {
          return type.contains(".sql.") ? Rule.Kind.JDBC : Rule.Kind.HTTP;
        }
      }
    }
    return Rule.Kind.METHOD;
  }

  private static List<String> methodsOf(String type) {
    switch (type) {
      case "java.net.http.HttpClient":
        return Arrays.asList("send", "sendAsync");
      case "java.net.URLConnection":
      case "java.net.HttpURLConnection":
      case "javax.net.ssl.HttpsURLConnection":
        return Arrays.asList("getInputStream", "getResponseCode", "connect", "getOutputStream");
      case "org.apache.commons.httpclient.HttpClient":
        return Arrays.asList("executeMethod");
      case "org.apache.http.client.HttpClient":
      case "org.apache.http.impl.client.CloseableHttpClient":
      case "org.apache.hc.client5.http.classic.HttpClient":
      case "org.apache.hc.client5.http.impl.classic.CloseableHttpClient":
      case "org.apache.hc.client5.http.async.HttpAsyncClient":
      case "org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient":
        return Arrays.asList("execute");
      case "okhttp3.Call":
        return Arrays.asList("execute", "enqueue");
      case "org.springframework.web.reactive.function.client.ExchangeFunction":
        return Arrays.asList("exchange");
      case "java.sql.Statement":
      case "java.sql.PreparedStatement":
      case "java.sql.CallableStatement":
        return Arrays.asList(
            "execute",
            "executeQuery",
            "executeUpdate",
            "executeBatch",
            "executeLargeUpdate",
            "executeLargeBatch");
      case "javax.sql.DataSource":
      case "java.sql.DriverManager":
        return Arrays.asList("getConnection");
      case "java.sql.Driver":
        return Arrays.asList("connect");
      default:
        return Collections.emptyList();
    }
  }
}
