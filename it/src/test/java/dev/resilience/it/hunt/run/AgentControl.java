package dev.resilience.it.hunt.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.tools.attach.VirtualMachine;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.hunt.servers.Port;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** Works the agent in the application's JVM, as an operator would. */
final class AgentControl {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final App app;
  private final int adminPort = Port.free();
  private final VirtualMachine jvm;

  AgentControl(App app) throws Exception {
    this.app = app;
    jvm = VirtualMachine.attach(String.valueOf(app.pid()));
  }

  /** Saves the file, for the agent to find by itself. */
  void save(List<String> rules) {
    app.rewriteRules(
        "log: {level: warn}\nadmin: {port: %d}\nrules: %s\n%s\n"
            .formatted(adminPort, rules.isEmpty() ? "[]" : "", String.join("\n", rules)));
  }

  /**
   * Attaches with these rules, which reloads a running agent. It returns when they are in force.
   */
  void attach(List<String> rules) throws Exception {
    save(rules);
    String file = app.folder().resolve("rules.yml").toString();
    jvm.loadAgent(Build.agentJar().toString(), file);
    JsonNode status = status();
    if (status.get("rulesFileRejected").asBoolean() || status.get("rules").size() != rules.size()) {
      throw new AssertionError("the generated rules are not in force:\n" + command("check", file));
    }
  }

  void detach() {
    String said = command("detach", String.valueOf(app.pid()));
    if (!said.startsWith("detached")) {
      throw new AssertionError(said);
    }
  }

  /** Each guard that counts a call in flight or a permit as taken, by its rule's name first. */
  List<String> guardsInUse() throws IOException {
    List<String> inUse = new ArrayList<>();
    for (JsonNode guard : status().get("guards")) {
      if (guard.get("inFlight").asInt() != 0) {
        inUse.add(guard.get("rule").asText() + ": " + guard.get("inFlight") + " in flight");
      }
    }
    return inUse;
  }

  /** The admin port opens a moment after the rules are in force. */
  private JsonNode status() throws IOException {
    URL guards = URI.create("http://127.0.0.1:" + adminPort + "/guards").toURL();
    AtomicReference<JsonNode> status = new AtomicReference<>();
    Eventually.until(
        "the admin port answers, in " + app.folder(),
        () -> {
          try {
            status.set(JSON.readTree(guards));
            return true;
          } catch (IOException notYet) {
            return false;
          }
        });
    return status.get();
  }

  private static String command(String name, String argument) {
    try (Jvm command = App.plain().run("-jar", Build.agentJar().toString(), name, argument)) {
      int exit = command.awaitExit();
      return exit == 0 ? command.stdout() : command.log();
    }
  }
}
