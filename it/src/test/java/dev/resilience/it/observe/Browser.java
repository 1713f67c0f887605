package dev.resilience.it.observe;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.resilience.it.harness.Eventually;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** A headless browser. It can resolve no name, so it reaches only loopback. */
abstract class Browser implements AutoCloseable {
  /** The browsers run far from UTC, so that a local time on the page would show. */
  static final Map<String, String> ENVIRONMENT = Map.of("TZ", "Asia/Kathmandu");

  private final Program process;
  private Bidi bidi;
  private String context;

  Browser(Program process) {
    this.process = process;
  }

  /** Starts a session with the browser, and ends its process if that fails. */
  final void connect(Callable<Bidi> session) throws Exception {
    try {
      bidi = session.call();
      context = bidi.send("browsingContext.getTree", Map.of()).at("/contexts/0/context").asText();
      bidi.send("session.subscribe", Map.of("events", List.of("log.entryAdded")));
    } catch (Throwable e) {
      close();
      throw e;
    }
  }

  /** What an earlier page said of its server's end is not this page's complaint. */
  void visit(Web admin) {
    navigate("about:blank");
    complaints();
    resize(1440, 1200);
    navigate(admin.url("/"));
  }

  private void navigate(String url) {
    bidi.send(
        "browsingContext.navigate", Map.of("context", context, "url", url, "wait", "complete"));
  }

  void resize(int width, int height) {
    bidi.send(
        "browsingContext.setViewport",
        Map.of("context", context, "viewport", Map.of("width", width, "height", height)));
  }

  /** The expression may use {@code await}. */
  JsonNode evaluate(String expression) {
    JsonNode outcome =
        bidi.send(
            "script.evaluate",
            Map.of(
                "expression",
                "(async () => JSON.stringify((" + expression + ") ?? null))()",
                "target",
                Map.of("context", context),
                "awaitPromise",
                true));
    assertThat(outcome.has("result")).as("%s gave %s", expression, outcome).isTrue();
    return Web.parse(outcome.at("/result/value").asText());
  }

  /** The text of each element that matches. */
  List<String> texts(String selector) {
    return evaluate("[...document.querySelectorAll('" + selector + "')].map(e => e.textContent)")
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  String text(String selector) {
    return String.join("\n", texts(selector));
  }

  void awaitText(String selector, String... parts) {
    Eventually.passes(
        () -> assertThat(text(selector)).as("%s in %s", selector, this).contains(parts));
  }

  /** The values that a chart draws for the line with this label, without its gaps. */
  List<Double> line(String label) {
    return evaluate(
            "((await import('/charts.js')).plots ?? []).flatMap(plot => plot.data.filter((_, at) => plot.series[at].label === '%s')).at(-1) ?? []"
                .formatted(label))
        .valueStream()
        .filter(JsonNode::isNumber)
        .map(JsonNode::asDouble)
        .toList();
  }

  /** Replaces the filter's text, as pasting does. */
  void filter(String text) {
    evaluate(
        "Object.assign(document.getElementById('filter'), {value: %s}).dispatchEvent(new Event('input'))"
            .formatted(Web.JSON.valueToTree(text)));
  }

  /** Moves the mouse to the middle of an element, and presses its button. */
  void press(String selector) {
    JsonNode box =
        evaluate(
            "[document.querySelector('%s')].map(e => (e.scrollIntoView({block: 'center'}), e.getBoundingClientRect()))[0]"
                .formatted(selector));
    int x = box.get("x").asInt() + box.get("width").asInt() / 2;
    int y = box.get("y").asInt() + box.get("height").asInt() / 2;
    mouse(
        List.of(
            Map.of("type", "pointerMove", "x", x, "y", y),
            Map.of("type", "pointerDown", "button", 0)));
  }

  void release() {
    mouse(List.of(Map.of("type", "pointerUp", "button", 0)));
  }

  void click(String selector) {
    press(selector);
    release();
  }

  private void mouse(List<Map<String, ?>> actions) {
    Map<String, ?> source = Map.of("type", "pointer", "id", "mouse", "actions", actions);
    bidi.send("input.performActions", Map.of("context", context, "actions", List.of(source)));
  }

  /**
   * Saves a picture of the whole page, if the system property {@code screenshots} names a folder.
   */
  void screenshot(String name) throws IOException {
    String folder = System.getProperty("screenshots");
    if (folder != null) {
      JsonNode picture =
          bidi.send(
              "browsingContext.captureScreenshot",
              Map.of("context", context, "origin", "document"));
      Files.write(
          Files.createDirectories(Path.of(folder)).resolve(name + "-" + this + ".png"),
          Base64.getDecoder().decode(picture.get("data").asText()));
    }
  }

  /** The console's errors and warnings since the last call. */
  List<String> complaints() {
    List<String> texts = bidi.events.stream().map(entry -> entry.path("text").asText()).toList();
    bidi.events.clear();
    return texts;
  }

  final Web listening(String pattern) {
    return process.listening(pattern);
  }

  @Override
  public void close() {
    process.close();
  }

  @Override
  public String toString() {
    return getClass().getSimpleName();
  }
}
