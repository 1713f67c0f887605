package dev.resilience.it.observe;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Headless Chromium, through WebDriver. It can resolve no name, so it reaches only loopback. */
final class Browser implements AutoCloseable {
  private final Program process;
  private final Web driver;
  private final String session;

  Browser() throws IOException, InterruptedException {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1440,1200",
                "--user-data-dir=" + Build.newFolder()));
    if (System.getProperty("user.name").equals("root")) {
      flags.add("--no-sandbox");
    }
    Map<String, Object> options =
        Map.of("binary", Program.find("chromium").toString(), "args", flags);
    process = new Program("chromedriver", "--port=0");
    try {
      driver = process.listening("successfully on port (\\d+)\\.");
      session =
          "/session/"
              + post(
                      "/session",
                      Map.of(
                          "capabilities",
                          Map.of(
                              "alwaysMatch",
                              Map.of(
                                  "goog:chromeOptions",
                                  options,
                                  "goog:loggingPrefs",
                                  Map.of("browser", "WARNING")))))
                  .get("sessionId")
                  .asText();
    } catch (Throwable e) {
      process.close();
      throw e;
    }
  }

  void visit(String url) throws IOException, InterruptedException {
    post(session + "/url", Map.of("url", url));
  }

  JsonNode evaluate(String expression) throws IOException, InterruptedException {
    return post(
        session + "/execute/sync", Map.of("script", "return " + expression, "args", List.of()));
  }

  /** The text of each element that matches. */
  List<String> texts(String selector) throws IOException, InterruptedException {
    return evaluate("[...document.querySelectorAll('" + selector + "')].map(e => e.textContent)")
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  void awaitText(String selector, String... parts) {
    Eventually.passes(() -> assertThat(String.join("\n", texts(selector))).contains(parts));
  }

  void type(String selector, String keys) throws IOException, InterruptedException {
    String element =
        post(session + "/element", Map.of("using", "css selector", "value", selector))
            .elements()
            .next()
            .asText();
    post(session + "/element/" + element + "/value", Map.of("text", keys));
  }

  void prefer(String colourScheme) throws IOException, InterruptedException {
    post(
        session + "/goog/cdp/execute",
        Map.of(
            "cmd",
            "Emulation.setEmulatedMedia",
            "params",
            Map.of(
                "features",
                List.of(Map.of("name", "prefers-color-scheme", "value", colourScheme)))));
  }

  /** The console's errors and warnings since the last call, refused loads among them. */
  List<String> complaints() throws IOException, InterruptedException {
    return post(session + "/se/log", Map.of("type", "browser")).findValuesAsText("message");
  }

  private JsonNode post(String path, Map<String, ?> body) throws IOException, InterruptedException {
    HttpResponse<String> response = driver.send("POST", path, Web.JSON.writeValueAsString(body));
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return Web.JSON.readTree(response.body()).get("value");
  }

  @Override
  public void close() {
    process.close();
  }
}
