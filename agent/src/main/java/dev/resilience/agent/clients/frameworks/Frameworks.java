package dev.resilience.agent.clients.frameworks;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;

/** Selects where a library hands over a body, begins a call, and decides to retry it. */
public final class Frameworks implements Client {
  private static final String SPRING = "org.springframework.http.client.";
  private static final String AWS1 = "com.amazonaws.http.AmazonHttpClient";
  private static final String AWS2 = "software.amazon.awssdk.core.internal.http.pipeline.stages.";
  private static final String GOOGLE = "com.google.api.client.http.";

  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.of(Kinds.HTTP).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    Adapter.Factory bodies = site -> RepeatableBodies.ofSpring();
    Adapter.Factory feignBodies = site -> RepeatableBodies.ofFeign();
    Adapter.Factory call = site -> OwnRetries.aroundCall();
    Adapter.Factory mayRetry = OwnRetries::aroundDecision;
    Adapter.Factory feign = site -> new FeignCalls(!site.name().equals("executeAndDecode"));
    String handOver = "executeInternal(Lorg/springframework/http/HttpHeaders;)";
    return Collections.singletonList(
        new NamedMethods("libraries on HTTP clients")
            .add(SPRING + "AbstractStreamingClientHttpRequest", bodies, handOver)
            .add(SPRING + "AbstractBufferingClientHttpRequest", bodies, handOver)
            .add(
                "feign.SynchronousMethodHandler",
                feign,
                "invoke",
                "runWithRetry",
                "executeAndDecode")
            .add("feign.Client$Default", feignBodies, "execute")
            .add("feign.DefaultClient", feignBodies, "execute")
            .add(AWS1 + "$RequestExecutor", call, "executeHelper")
            .add(AWS1 + "$RequestExecutor", mayRetry, "shouldRetry")
            .add(AWS2 + "RetryableStage", call, "execute")
            .add(
                AWS2 + "utils.RetryableStageHelper",
                mayRetry,
                "retryPolicyAllowsRetry",
                "tryRefreshToken")
            // The releases around 2.26 to 2.30 have these two beside the older ones.
            .add(AWS2 + "RetryableStage2", call, "execute")
            .add(AWS2 + "utils.RetryableStageHelper2", mayRetry, "tryRefreshToken")
            .add(GOOGLE + "HttpRequest", call, "execute()")
            .add(GOOGLE + "HttpBackOffIOExceptionHandler", mayRetry, "handleIOException")
            .add(GOOGLE + "HttpBackOffUnsuccessfulResponseHandler", mayRetry, "handleResponse"));
  }
}
