package dev.resilience.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.resilience.agent.clients.Clients;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.LogSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.kind.Kinds;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/**
 * Runs the static initializers of the agent's classes ahead of need, in the background. A class
 * whose initializer meets a full heap or stack is broken for the life of the JVM, and many classes
 * are first needed just then, by a rejection or a timeout. A class without an initializer is left
 * alone, since the JVM repeats a load that has failed for those reasons.
 *
 * <p>Only the thread that watches the rules uses this object.
 */
final class EarlyInitialization {
  /**
   * The build lists there each class that has an initializer, as in {@code java/util/Locale}. It
   * leaves out the code that is compiled against a library, which is initialized at that library's
   * first call.
   */
  private static final String INDEX = "initializers.txt";

  private static final String ROOT = "dev/resilience/";

  /** This stands for the classes that all clients share, and not for the folders below it. */
  private static final String CLIENTS = "agent/clients/";

  /** It lies inside a folder that every rule needs, but only a queue needs it. */
  private static final String QUEUE = "agent/protocols/http/queue/";

  /** With less heap than this to spare, initializing could itself break a class. */
  private static final long ROOM_BYTES = 2 << 20;

  private final Set<String> done = new HashSet<>();

  /** Initializes what these rules need. Returns false if the heap is too full for that now. */
  boolean tryFor(RulesFile rules, ActiveRules active) {
    Set<String> folders = foldersFor(rules, active);
    folders.removeAll(done);
    if (folders.isEmpty()) {
      return true;
    }
    try (BufferedReader index =
        new BufferedReader(new InputStreamReader(getClass().getResourceAsStream(INDEX), UTF_8))) {
      for (String name = index.readLine(); name != null; name = index.readLine()) {
        if (isIn(folders, name)) {
          if (HeapBudget.freeHeap() < ROOM_BYTES) {
            return false;
          }
          initialize(name);
        }
      }
    } catch (IOException jarIsGone) {
      // The classes are initialized when they are needed.
    }
    done.addAll(folders);
    return true;
  }

  private static Set<String> foldersFor(RulesFile rules, ActiveRules active) {
    Set<String> folders = new HashSet<>();
    Collections.addAll(folders, "rules/read/", "agent/source/", "agent/observe/log/");
    if (!rules.rules.isEmpty()) {
      Collections.addAll(
          folders,
          "agent/guard/",
          "agent/runtime/",
          "agent/spi/",
          "agent/policy/",
          "agent/weave/",
          "agent/protocols/",
          CLIENTS,
          "agent/peers/",
          "agent/control/",
          "agent/discovery/",
          "agent/observe/view/",
          "agent/observe/json/");
    }
    for (String folder : Clients.foldersNeededBy(active)) {
      folders.add(CLIENTS + folder + "/");
    }
    if (!active.of(Kinds.METHOD).isEmpty()) {
      Collections.addAll(folders, CLIENTS + "results/", CLIENTS + "rxjava/");
    }
    if (rules.admin != null) {
      Collections.addAll(folders, "agent/observe/admin/", "agent/observe/view/");
    }
    if (rules.admin != null || rules.log.format == LogSettings.Format.JSON) {
      folders.add("agent/observe/json/");
    }
    boolean sendsOwnRequests = rules.otlp != null;
    for (Rule rule : rules.rules) {
      sendsOwnRequests |= rule.circuitBreaker != null && rule.circuitBreaker.healthCheck != null;
      for (FallbackSettings fallback : rule.fallback) {
        if (fallback instanceof FallbackSettings.Queue) {
          folders.add(QUEUE);
        }
      }
    }
    if (sendsOwnRequests || folders.contains(QUEUE)) {
      Collections.addAll(folders, "agent/outbound/", "org/apache/hc/");
    }
    return folders;
  }

  private static boolean isIn(Set<String> folders, String name) {
    int start = name.startsWith(ROOT) ? ROOT.length() : 0;
    if (name.startsWith(QUEUE, start)) {
      return folders.contains(QUEUE);
    }
    for (String folder : folders) {
      if (name.startsWith(folder, start)
          && !(folder.equals(CLIENTS) && name.indexOf('/', start + CLIENTS.length()) >= 0)) {
        return true;
      }
    }
    return false;
  }

  private static void initialize(String name) {
    try {
      Class.forName(name.replace('/', '.'));
    } catch (ClassNotFoundException | LinkageError needsWhatThisJvmLacks) {
      // Its first use would fail in the same way, and reports that.
    }
  }
}
