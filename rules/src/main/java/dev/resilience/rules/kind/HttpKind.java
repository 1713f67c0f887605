package dev.resilience.rules.kind;

import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.StatusSet;
import dev.resilience.rules.schema.FailureKeys;
import dev.resilience.rules.schema.FallbackKeys;
import dev.resilience.rules.schema.InjectKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.RetryKeys;
import dev.resilience.rules.schema.WhenKeys;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Describes {@code http} rules, which select the requests that the application sends. */
final class HttpKind extends Kind<HttpPattern> {
  private static final List<String> READS = Arrays.asList("GET", "HEAD", "OPTIONS", "TRACE");

  HttpKind() {
    super(
        "http",
        NO_PORT,
        "an HTTP pattern",
        "Selects HTTP requests, as in POST payments.internal/charge.");
    takes(PolicyKeys.HEDGE, PolicyKeys.IDLE_TIMEOUT, WhenKeys.HEADER, InjectKeys.STATUS);
    takes(FailureKeys.RECORD_STATUSES, FailureKeys.IGNORE_STATUSES, RetryKeys.STATUSES);
    takes(
        FallbackKeys.LAST_GOOD, FallbackKeys.RESPONSE, FallbackKeys.ALTERNATE, FallbackKeys.QUEUE);
  }

  @Override
  public HttpPattern parse(String text) {
    return HttpPattern.parse(text);
  }

  @Override
  public String adviceOnSecondSelector(Kind<?> second) {
    return second == Kinds.METHOD
        ? "an HTTP method goes in the pattern, as in 'GET host/path'"
        : super.adviceOnSecondSelector(second);
  }

  @Override
  public boolean ownsStatus(String status) {
    return !StatusSet.isGrpcCode(status);
  }

  @Override
  public boolean acceptsHealthCheckPath() {
    return true;
  }

  @Override
  public boolean mayStopProbes() {
    return true;
  }

  @Override
  public void checkFallback(FallbackSettings fallback, Selector selected, Report report) {
    boolean allNamed = true;
    boolean anyGet = false;
    boolean anyWrite = false;
    boolean anyUnnamedWrite = false;
    for (HttpPattern pattern : selected.patterns(this)) {
      boolean write = !READS.containsAll(pattern.methods());
      allNamed &= pattern.namesMethodAndHost();
      anyGet |= pattern.methods().isEmpty() || pattern.methods().contains("GET");
      anyWrite |= write;
      anyUnnamedWrite |= write && !pattern.namesMethodAndHost();
    }
    if (fallback instanceof FallbackSettings.Queue && !(allNamed && anyWrite)) {
      report.error(
          "the fallback 'queue' needs a selector that names a write's HTTP method and its host, as in 'POST orders.internal/events'");
    } else if (fallback instanceof FallbackSettings.LastGood && !anyGet) {
      report.error("the fallback 'lastGood' answers only GET requests, and this rule matches none");
    } else if (fallback instanceof FallbackSettings.Response && anyUnnamedWrite) {
      report.warn(
          "the fallback 'response' answers a write only where the selector names its host without *");
    }
  }

  @Override
  List<String> clientMethodsOf(String className) {
    switch (className) {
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
      case "org.apache.http.nio.client.HttpAsyncClient":
      case "org.apache.http.impl.nio.client.CloseableHttpAsyncClient":
      case "org.apache.hc.client5.http.classic.HttpClient":
      case "org.apache.hc.client5.http.impl.classic.CloseableHttpClient":
      case "org.apache.hc.client5.http.async.HttpAsyncClient":
      case "org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient":
        return Arrays.asList("execute");
      case "org.eclipse.jetty.client.api.Request":
      case "org.eclipse.jetty.client.Request":
        return Arrays.asList("send");
      case "org.apache.axis.transport.http.HTTPSender":
        return Arrays.asList("invoke");
      case "okhttp3.Call":
        return Arrays.asList("execute", "enqueue");
      case "org.springframework.web.reactive.function.client.ExchangeFunction":
        return Arrays.asList("exchange");
      default:
        return Collections.emptyList();
    }
  }
}
