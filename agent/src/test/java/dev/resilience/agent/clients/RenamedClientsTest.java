package dev.resilience.agent.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.Selection;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RenamedClientsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "org.apache.maven.wagon.providers.http.httpclient.impl.client.InternalHttpClient",
        "com.acme.hc5.impl.classic.InternalHttpClient",
        "com.acme.shaded.okhttp3.internal.http.RetryAndFollowUpInterceptor"
      })
  void aCopyThatNoRuleReachesIsNamedOnce(String className) {
    assertThat(warningsOnLoadingTwice(className)).singleElement().asString().contains(className);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "org.apache.http.impl.client.InternalHttpClient",
        "org.apache.hadoop.shaded.org.apache.http.impl.client.InternalHttpClient",
        "wiremock.org.apache.hc.client5.http.impl.classic.InternalHttpClient",
        "okhttp3.internal.http.RetryAndFollowUpInterceptor",
        "com.acme.InternalHttpClient"
      })
  void aGuardedClientOrAnotherClassGetsNoWarning(String className) {
    assertThat(warningsOnLoadingTwice(className)).isEmpty();
  }

  private static List<String> warningsOnLoadingTwice(String className) {
    List<String> warnings = new ArrayList<>();
    Events events = new Events();
    events.listen(event -> warnings.add(event.toString()));
    RenamedClients.Search pointcut = new RenamedClients.Search(events);
    ClassShape type = new ClassShape(className, null, null, null);
    for (int load = 0; load < 2 && pointcut.mayMatch(type); load++) {
      pointcut.select(type, new Selection());
    }
    return warnings;
  }
}
