package dev.resilience.agent.clients.okhttp.typed;

import dev.resilience.agent.weave.Fields;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;

/** From version 5.4 an interceptor can give one call other settings than its client has. */
final class CallSettings {
  /** The chain, the client and its builder all have fields of these names. */
  private static final List<String> COMPARED =
      Arrays.asList(
          "authenticator",
          "certificatePinner",
          "cookieJar",
          "dns",
          "hostnameVerifier",
          "proxy",
          "proxyAuthenticator",
          "proxySelector",
          "socketFactory",
          "sslSocketFactoryOrNull");

  /** These change only together with the TLS socket factory. */
  private static final List<String> TRUST =
      Arrays.asList("x509TrustManagerOrNull", "certificateChainCleaner");

  private CallSettings() {}

  /** Returns a client with the call's settings, which is the same one if the call has no others. */
  static OkHttpClient of(OkHttpClient client, Interceptor.Chain chain) {
    if (Fields.find(chain, "cookieJar") == null
        || COMPARED.stream()
            .allMatch(
                name -> Objects.equals(Fields.read(chain, name), Fields.read(client, name)))) {
      return client;
    }
    OkHttpClient.Builder builder = client.newBuilder();
    Stream.concat(COMPARED.stream(), TRUST.stream())
        .forEach(
            name ->
                Objects.requireNonNull(Fields.find(builder, name))
                    .set(builder, Fields.read(chain, name)));
    return builder.build();
  }
}
