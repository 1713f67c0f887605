package dev.resilience.it.ops;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Running;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import legacy.ops.Shop;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class ReloadIT {
  private static final String PRICE =
      "  - {name: price, method: legacy.ops.Shop.price, mode: forcedOpen, fallback: [{value: %s}]}\n";

  @AutoClose static final App app = App.withRules("rules: []").start();
  private final Path file = app.folder().resolve("rules.yml");

  private interface Change {
    void make() throws IOException;
  }

  @Test
  void aChangeIsTakenHoweverTheFileWasReplaced() throws IOException {
    takes("v1", () -> app.rewriteRules(priced("v1")));
    takes("v2", () -> Files.writeString(file, priced("v2")));
    takes(
        "v3",
        () -> {
          FileTime before = Files.getLastModifiedTime(file);
          Files.setLastModifiedTime(Files.writeString(file, priced("v3")), before);
        });
    takes(
        "v4",
        () -> {
          Files.delete(file);
          Files.writeString(file, priced("v4").replace("\n", " \r\n"), UTF_16);
        });
    // As Kubernetes updates a ConfigMap: the file is a link through a link that is swapped.
    takes(
        "v5",
        () -> {
          publish("v5");
          link(file, "..data/rules.yml");
        });
    takes("v6", () -> publish("v6"));
    takes("v7", () -> app.rewriteRules("# padding\n".repeat(10_000) + priced("v7")));
    takes("v8", () -> Files.writeString(file, "# padding\n".repeat(10_000) + priced("v8")));
  }

  @Test
  void aRuleIsAddedToAndRemovedFromAClassThatHasLoaded() throws IOException {
    takes("real", () -> app.rewriteRules("rules: [] # before"));
    takes("added", () -> app.rewriteRules(priced("added")));
    takes("real", () -> app.rewriteRules("rules: [] # after"));
    app.awaitLog("price: added: method [legacy.ops.Shop.price] with fallback, mode forcedOpen");
    app.awaitLog("price: removed");
  }

  @Test
  void aBadEmptyOrDeletedFileKeepsTheLastGoodRules() throws IOException {
    takes("good", () -> app.rewriteRules(priced("good")));
    refuses(
        () -> Files.writeString(file, "rules:\n  - {name: a, http: '*', timout: 1s}"), "timout");
    assertThat(Cli.in(app.folder(), "status", app.pid()).succeeded())
        .contains("these are the last good rules", "timout");
    refuses(() -> Files.writeString(file, ""), "the file is empty");
    refuses(() -> Files.writeString(file, "rules:\n"), "rules.yml:1");
    refuses(() -> Files.delete(file), "there is no such file");
    takes("again", () -> Files.writeString(file, priced("again")));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aValidStartOfAFileThatIsStillBeingWrittenIsNotTaken() throws IOException {
    takes("whole", () -> app.rewriteRules(priced("whole")));
    takes(
        "rest",
        () -> {
          try (OutputStream slow = Files.newOutputStream(file)) {
            slow.write("rules:\n  - {name: first, http: example.invalid}\n".getBytes(UTF_8));
            app.awaitLog("waiting", "open for writing");
            assertThat(price()).isEqualTo("whole");
            slow.write(PRICE.formatted("rest").getBytes(UTF_8));
          }
        });
  }

  @Test
  void aValidCopyThatBreaksOffInsideALineIsNotTaken() throws IOException {
    String whole =
        "rules:\n  - name: first\n    http: example.invalid\n" + PRICE.formatted("uncut");
    takes("uncut", () -> app.rewriteRules(whole));
    Files.writeString(file, whole.substring(0, whole.indexOf(".invalid")));
    app.awaitLog("waiting", "breaks off inside a line");
    assertThat(price()).isEqualTo("uncut");
    takes("real", () -> Files.writeString(file, whole.substring(0, whole.indexOf("\n  - {"))));
  }

  @Test
  void anOpenBreakerStaysOpenAndCallsInFlightKeepTheirPermits() throws IOException {
    String rules =
        """
        rules:
          - name: broken
            method: legacy.ops.Shop.broken
            circuitBreaker: {slidingWindowSize: %d, waitDurationInOpenState: 1h}
          - {name: hold, method: legacy.ops.Shop.hold, bulkhead: {maxConcurrentCalls: %d}}
        """;
    reloads(() -> app.rewriteRules(rules.formatted(2, 3)));
    app.repeat(2, Shop.class, "broken");
    List<Running> held = app.startMany(2, Shop.class, "hold", true);
    Eventually.until("both wait", () -> app.call(Shop.class, "held").number() == 2);

    reloads(() -> app.rewriteRules(rules.formatted(5, 2)));

    app.awaitLog("hold: changed: bulkhead.maxConcurrentCalls 3 -> 2");
    assertThat(app.call(Shop.class, "broken").rejected()).isTrue();
    assertThat(app.call(Shop.class, "hold", false).rejected()).isTrue();
    app.call(Shop.class, "release");
    assertThat(held).extracting(call -> call.await().text()).containsOnly("done");
    assertThat(Cli.status(app, "hold")).containsEntry("IN-FLIGHT", "0/2");
  }

  private void publish(String version) throws IOException {
    Path folder = Files.createDirectory(app.folder().resolve(version));
    Files.writeString(folder.resolve("rules.yml"), priced(version));
    link(app.folder().resolve("..data"), version);
  }

  private static void link(Path link, String target) throws IOException {
    Path next = Files.createSymbolicLink(link.resolveSibling("next-link"), Path.of(target));
    Files.move(next, link, ATOMIC_MOVE);
  }

  private static void reloads(Change change) throws IOException {
    int before = app.logLines("reloaded").size();
    change.make();
    app.awaitLogLines(before + 1, "reloaded");
  }

  private static void takes(String price, Change change) throws IOException {
    reloads(change);
    assertThat(price()).isEqualTo(price);
  }

  private static void refuses(Change change, String reason) throws IOException {
    int before = app.logLines("ERROR", reason).size();
    change.make();
    app.awaitLogLines(before + 1, "ERROR", reason);
    assertThat(price()).isEqualTo("good");
  }

  private static String priced(String price) {
    return "rules:\n" + PRICE.formatted(price);
  }

  private static String price() {
    return app.call(Shop.class, "price").text();
  }
}
