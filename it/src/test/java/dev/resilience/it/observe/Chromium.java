package dev.resilience.it.observe;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.resilience.it.harness.Build;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Chromium, through its driver. */
final class Chromium extends Browser {
  private Web driver;
  private String session;

  Chromium() throws Exception {
    super(new Program(ENVIRONMENT, "chromedriver", "--port=0"));
    connect(this::startSession);
  }

  private Bidi startSession() {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--hide-scrollbars",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + Build.newFolder()));
    if (System.getProperty("user.name").equals("root")) {
      flags.add("--no-sandbox");
    }
    Map<String, ?> wanted =
        Map.of(
            "goog:chromeOptions",
                Map.of("binary", Program.find("chromium").toString(), "args", flags),
            "goog:loggingPrefs", Map.of("browser", "WARNING"),
            "webSocketUrl", true);
    driver = listening("successfully on port (\\d+)\\.");
    JsonNode started = post("/session", Map.of("capabilities", Map.of("alwaysMatch", wanted)));
    session = "/session/" + started.get("sessionId").asText();
    return new Bidi(started.at("/capabilities/webSocketUrl").asText());
  }

  void prefer(String colourScheme) {
    Map<String, ?> feature = Map.of("name", "prefers-color-scheme", "value", colourScheme);
    post(
        session + "/goog/cdp/execute",
        Map.of(
            "cmd", "Emulation.setEmulatedMedia", "params", Map.of("features", List.of(feature))));
  }

  /** The driver's own log also has the loads that the page's security policy refused. */
  @Override
  List<String> complaints() {
    List<String> all = new ArrayList<>(super.complaints());
    all.addAll(post(session + "/se/log", Map.of("type", "browser")).findValuesAsText("message"));
    return all;
  }

  private JsonNode post(String path, Map<String, ?> body) {
    try {
      HttpResponse<String> response = driver.send("POST", path, Web.JSON.writeValueAsString(body));
      assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
      return Web.parse(response.body()).get("value");
    } catch (IOException | InterruptedException e) {
      throw new AssertionError("the driver did not answer", e);
    }
  }
}
