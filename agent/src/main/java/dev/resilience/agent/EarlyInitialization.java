package dev.resilience.agent;

import dev.resilience.agent.boot.AgentJar;
import dev.resilience.agent.clients.Clients;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.LogSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Runs the static initializers of the agent's classes ahead of need, in the background. A class
 * whose initializer meets a full heap or stack is broken for the life of the JVM, and many classes
 * are first needed just then, by a rejection or a timeout. A class without an initializer is left
 * alone, since the JVM repeats a load that has failed for those reasons.
 *
 * <p>Only the thread that watches the rules uses this object.
 */
final class EarlyInitialization {
  private static final String FOLDER = "resilience-isolated/";
  private static final String ROOT = FOLDER + "dev/resilience/";
  private static final String SUFFIX = ".classdata";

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
    try (ZipFile jar = new ZipFile(AgentJar.path().toFile())) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (isClassIn(folders, entry.getName()) && hasInitializer(jar, entry)) {
          if (HeapBudget.freeHeap() < ROOM_BYTES) {
            return false;
          }
          initialize(entry.getName());
        }
      }
    } catch (IOException jarIsGone) {
      // The classes are initialized when they are needed, from the copy that the loader has open.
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
          "agent/control/");
    }
    for (String folder : Clients.foldersToInitialize(active)) {
      folders.add("agent/" + folder + "/");
    }
    if (rules.admin != null) {
      Collections.addAll(folders, "agent/observe/admin/", "agent/observe/view/");
    }
    if (rules.admin != null || rules.log.format == LogSettings.Format.JSON) {
      folders.add("agent/observe/json/");
    }
    if (rules.otlp != null
        || rules.rules.stream().anyMatch(EarlyInitialization::sendsOwnRequests)) {
      folders.add("org/apache/hc/");
    }
    return folders;
  }

  private static boolean sendsOwnRequests(Rule rule) {
    return (rule.circuitBreaker != null && rule.circuitBreaker.healthCheck != null)
        || rule.fallback.stream().anyMatch(FallbackSettings.Queue.class::isInstance);
  }

  private static boolean isClassIn(Set<String> folders, String entry) {
    if (entry.endsWith(SUFFIX)) {
      for (String folder : folders) {
        if (entry.startsWith(ROOT + folder) || entry.startsWith(FOLDER + folder)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean hasInitializer(ZipFile jar, ZipEntry entry) throws IOException {
    byte[] bytes = new byte[(int) entry.getSize()];
    try (DataInputStream in = new DataInputStream(jar.getInputStream(entry))) {
      in.readFully(bytes);
    }
    return new String(bytes, StandardCharsets.ISO_8859_1).contains("<clinit>");
  }

  private static void initialize(String entry) {
    String name = entry.substring(FOLDER.length(), entry.length() - SUFFIX.length());
    try {
      Class.forName(name.replace('/', '.'));
    } catch (ClassNotFoundException | LinkageError needsWhatThisJvmLacks) {
      // Its first use would fail in the same way, and reports that.
    }
  }
}
