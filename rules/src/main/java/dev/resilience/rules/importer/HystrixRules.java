package dev.resilience.rules.importer;

import dev.resilience.rules.schema.BulkheadKeys;
import dev.resilience.rules.schema.FailureKeys;
import dev.resilience.rules.schema.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Makes rules for {@code @HystrixCommand} methods, and rules to fill in for the other keys. */
final class HystrixRules {
  private static final String JAVANICA = "com.netflix.hystrix.contrib.javanica.annotation.";
  private static final List<Property> NOTHING = Collections.emptyList();

  private final HystrixProperties commands;
  private final HystrixProperties pools;
  private final Application application;
  private final Names sharedNames;
  private final Notes notes;
  private final boolean configured;
  private final Map<List<Object>, Draft> drafts = new LinkedHashMap<>();

  // Hystrix keeps the settings of the first command that uses a key.
  private final Map<String, Layers> usedCommands = new HashMap<>();
  private final Map<String, Layers> usedPools = new HashMap<>();

  HystrixRules(Configuration configuration, Application application, Names sharedNames, Notes notes)
      throws ImportException {
    this.commands = HystrixSettings.commandKeys(notes);
    this.pools = HystrixSettings.poolKeys(notes);
    this.application = application;
    this.sharedNames = sharedNames;
    this.notes = notes;
    List<Property> properties = configuration.under("hystrix");
    this.configured = !properties.isEmpty();
    for (Property property : properties) {
      String[] parts = property.key.split("\\.", 3);
      String group = parts.length < 3 ? "" : Spelling.normal(parts[1]);
      if (group.equals("command") || group.equals("threadpool")) {
        (group.equals("command") ? commands : pools).add(parts[2], property);
      } else {
        HystrixProperties.noteLost(property, notes);
      }
    }
  }

  List<Draft> drafts() throws ImportException {
    for (JavaClass type : application.annotated) {
      for (JavaClass.Method method : type.methods) {
        JavaClass.Annotation command =
            JavaClass.Annotation.find(method.annotations, JAVANICA + "HystrixCommand");
        if (command != null && Application.canName(type, method, notes)) {
          add(type, method, command);
        }
      }
    }
    List<Draft> all = new ArrayList<>(drafts.values());
    for (String name : commands.names()) {
      if (!usedCommands.containsKey(name) && !name.equals(HystrixProperties.DEFAULT)) {
        all.add(blank(name, name));
      }
    }
    for (String name : pools.names()) {
      if (!usedPools.containsKey(name) && !name.equals(HystrixProperties.DEFAULT)) {
        Draft draft = blank(name, HystrixProperties.DEFAULT);
        draft.notes.add(
            "For the commands of this group or thread pool. Copy the rule for each that needs its own breaker.");
        all.add(draft);
      }
    }
    boolean hasDefaults =
        commands.names().contains(HystrixProperties.DEFAULT)
            || pools.names().contains(HystrixProperties.DEFAULT);
    if (configured && drafts.isEmpty() && (hasDefaults || all.isEmpty())) {
      Draft draft = blank(HystrixProperties.DEFAULT, HystrixProperties.DEFAULT);
      draft.notes.add(
          "For the commands with no keys of their own. Copy the rule for each that needs its own breaker.");
      all.add(draft);
    }
    return all;
  }

  private Draft blank(String name, String commandKey) throws ImportException {
    Layers command = commands.of(commandKey, NOTHING);
    Draft draft = newDraft(name, command, Collections.emptyList());
    if (!HystrixSettings.usesPool(command)) {
      HystrixSettings.semaphore(command, draft);
      if (!name.equals(commandKey)) {
        draft.notes.add(
            "The thread pool's keys were left out, since commands use a semaphore by default.");
      }
      return draft;
    }
    Property override =
        commandKey.equals(HystrixProperties.DEFAULT)
            ? null
            : command.own(HystrixSettings.POOL_OVERRIDE);
    if (override != null
        || (pools.names().contains(name) && !name.equals(HystrixProperties.DEFAULT))) {
      pool(override == null ? name : override.value, NOTHING, draft);
    } else {
      HystrixSettings.pool(pools.of(HystrixProperties.DEFAULT, NOTHING), draft);
    }
    if (override == null && name.equals(commandKey) && !name.equals(HystrixProperties.DEFAULT)) {
      notes.add(
          "Only the code says which commands share a thread pool. A rule to fill in has the pool of its own name, else one with the default sizes.");
    }
    return draft;
  }

  private static Draft newDraft(String name, Layers command, List<String> ignored)
      throws ImportException {
    Draft draft = new Draft(name, "Hystrix");
    HystrixSettings.breakerAndTimeout(command, draft);
    draft.failures(FailureKeys.RECORD_EXCEPTIONS, Draft.EVERY_EXCEPTION);
    List<String> all = new ArrayList<>(ignored);
    all.add("com.netflix.hystrix.exception.HystrixBadRequestException");
    draft.failures(FailureKeys.IGNORE_EXCEPTIONS, all);
    return draft;
  }

  private void pool(String name, List<Property> inCode, Draft draft) throws ImportException {
    HystrixSettings.pool(
        first(usedPools, name, pools.of(name, inCode), inCode, draft.notes), draft);
    draft.put(BulkheadKeys.SHARED, YamlText.scalar(sharedNames.of("pool " + name, name)));
  }

  private static Layers first(
      Map<String, Layers> used, String name, Layers own, List<Property> inCode, Notes notes) {
    Layers first = used.computeIfAbsent(name, unused -> own);
    for (Property property : inCode) {
      Property wanted = own.find(property.key);
      Property taken = first.find(property.key);
      if (wanted != null && (taken == null || !taken.value.equals(wanted.value))) {
        notes.add(
            property
                + " was left out: another method also uses "
                + Notes.quote(name)
                + ", and Hystrix keeps the settings of whichever runs first.");
      }
    }
    return first;
  }

  private void add(JavaClass type, JavaClass.Method method, JavaClass.Annotation own)
      throws ImportException {
    JavaClass.Annotation defaults =
        application.lineage(type).stream()
            .flatMap(owner -> owner.annotations.stream())
            .filter(annotation -> annotation.type.equals(JAVANICA + "DefaultProperties"))
            .findFirst()
            .orElse(new JavaClass.Annotation("", Collections.emptyMap()));
    String pattern = method.patternIn(type);
    String name = own.text("commandKey", method.name);
    Notes found = new Notes();
    List<Property> inCode = properties(own, defaults, "commandProperties", pattern);
    Layers command = first(usedCommands, name, commands.of(name, inCode), inCode, found);
    String group =
        own.text("groupKey", defaults.text("groupKey", type.name.replaceFirst(".*[.$]", "")));
    Property override = command.own(HystrixSettings.POOL_OVERRIDE);
    String pool =
        override != null
            ? override.value
            : own.text("threadPoolKey", defaults.text("threadPoolKey", group));
    List<String> ignored =
        new Property(
                "ignoreExceptions",
                String.join(",", either(own, defaults, "ignoreExceptions", String.class)),
                pattern)
            .classes();
    String fallback =
        command.flag(HystrixSettings.FALLBACK_ENABLED, true)
            ? own.text(
                "fallbackMethod", own.text("defaultFallback", defaults.text("defaultFallback", "")))
            : "";
    if (!fallback.isEmpty()
        && application.fallbacks(type, method, fallback).stream()
            .noneMatch(other -> other.returnType.equals(method.returnType))) {
      found.add(
          "The fallback "
              + Notes.quote(fallback)
              + " of "
              + Notes.quote(pattern)
              + " was left out: the agent needs one with the same parameters and return type.");
      fallback = "";
    }
    if (method.returnType.equals("java.util.concurrent.Future")
        || method.returnType.startsWith("rx.")) {
      found.add(
          Notes.quote(pattern)
              + " only returns work for Hystrix to run. Name the method that does that work instead.");
    }
    List<Object> key = Arrays.asList(name, pool, ignored, fallback);
    Draft draft = drafts.get(key);
    if (draft == null) {
      draft = newDraft(name, command, ignored);
      if (HystrixSettings.usesPool(command)) {
        pool(pool, properties(own, defaults, "threadPoolProperties", pattern), draft);
      } else {
        HystrixSettings.semaphore(command, draft);
        draft.put(BulkheadKeys.SHARED, YamlText.scalar(sharedNames.of("semaphore " + name, name)));
      }
      if (!fallback.isEmpty()) {
        draft.fallbacks.add(fallback);
      }
      if (drafts.values().stream().anyMatch(other -> other.name.equals(name))) {
        found.add("An earlier rule comes from the same command key. Each now has its own breaker.");
      }
      drafts.put(key, draft);
    }
    draft.methods.add(pattern);
    found.lines().forEach(draft.notes::add);
  }

  /** Javanica takes the class's list only where the method's is empty; it does not merge them. */
  private static <T> List<T> either(
      JavaClass.Annotation own, JavaClass.Annotation defaults, String attribute, Class<T> kind) {
    return (own.all(attribute, kind).isEmpty() ? defaults : own).all(attribute, kind);
  }

  private static List<Property> properties(
      JavaClass.Annotation own, JavaClass.Annotation defaults, String attribute, String place) {
    return either(own, defaults, attribute, JavaClass.Annotation.class).stream()
        .map(property -> new Property(property.text("name", ""), property.text("value", ""), place))
        .collect(Collectors.toList());
  }
}
