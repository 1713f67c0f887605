package dev.resilience.it.http;

import static legacy.http.Ask.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import legacy.http.Driver;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SdkRetriesIT {
  @AutoClose
  static final App app =
      App.withRules(
              "rules: [{name: all, http: '*', retry: {maxAttempts: 3, waitDuration: 1ms, budget: false}}]")
          .classPath(
              CompiledDriver.of(
                  "SdkDriver",
                  "software.amazon.awssdk:s3:2.59.7",
                  "com.amazonaws:aws-java-sdk-s3:1.12.797",
                  "com.google.http-client:google-http-client:1.45.3"))
          .env("AWS_EC2_METADATA_DISABLED", "true")
          .flags(
              "-Daws.java.v1.disableDeprecationAnnouncement=true",
              "-Dcom.amazonaws.sdk.disableEc2Metadata=true")
          .tolerating("JAXB")
          .tolerating("SLF4J")
          .start();

  @AutoClose final Server server = Server.start();

  @ParameterizedTest
  @ValueSource(strings = {"Aws1", "Aws2", "Google"})
  void anSdksOwnRetriesShareTheRulesAttempts(String sdk) {
    // The rule retries a 503, and only the SDK retries a 500.
    server.on("/shop/order", Reply.status(503));
    assertThat(read(sdk).thrown().toString()).contains("503");
    assertThat(server.requests().size()).isEqualTo(3);
    server.on("/shop/order", Reply.status(500), Reply.status(503));
    read(sdk).thrown();
    assertThat(server.requests().size()).isEqualTo(6);

    server.on("/shop/order", Reply.status(503), Reply.status(503), Reply.ok("found"));
    assertThat(read(sdk).text()).isEqualTo("found");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Aws1", "Aws2"})
  void anSdkStillRetriesWhatOnlyItTakesForAFailure(String sdk) {
    Reply throttled = Reply.status(400).body("<Error><Code>RequestTimeout</Code></Error>");
    server.on("/shop/order", Reply.status(503), Reply.status(503), throttled, Reply.ok("found"));
    assertThat(read(sdk).text()).isEqualTo("found");
  }

  private Outcome read(String sdk) {
    return app.call(Driver.class, "send", "legacy.http.SdkDriver$" + sdk, get(server.url("")));
  }
}
