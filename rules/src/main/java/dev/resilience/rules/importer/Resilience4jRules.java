package dev.resilience.rules.importer;

import dev.resilience.rules.schema.FailureKeys;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Makes rules for annotated methods, and rules to fill in for the instances that are left. */
final class Resilience4jRules {
  private final Map<Aspect, Instances> instances;
  private final Configuration configuration;
  private final Application application;
  private final Names sharedNames;
  private final Notes notes;

  /** The key holds all that must be equal for methods to share a rule, and so a breaker. */
  private final Map<List<Object>, Draft> drafts = new LinkedHashMap<>();

  private final Map<String, List<Draft>> byBreaker = new HashMap<>();

  Resilience4jRules(
      Configuration configuration, Application application, Names sharedNames, Notes notes)
      throws ImportException {
    this.instances = Instances.read(configuration.under("resilience4j"), notes);
    this.configuration = configuration;
    this.application = application;
    this.sharedNames = sharedNames;
    this.notes = notes;
  }

  List<Draft> drafts() throws ImportException {
    for (JavaClass type : application.annotated) {
      for (JavaClass.Method method : type.methods) {
        Map<Aspect, JavaClass.Annotation> annotations = annotations(type, method);
        if (!annotations.isEmpty() && Application.canName(type, method, notes)) {
          add(type, method, annotations);
        }
      }
    }
    for (List<Draft> sharers : byBreaker.values()) {
      for (Draft draft : sharers.size() > 1 ? sharers : Collections.<Draft>emptyList()) {
        draft.notes.add(
            sharers.size()
                + " rules come from this circuit breaker, since their other annotations or fallbacks differ. Each now opens on its own.");
      }
    }
    List<Draft> all = new ArrayList<>(drafts.values());
    all.addAll(toFillIn());
    return all;
  }

  private List<Draft> toFillIn() throws ImportException {
    Map<String, List<Aspect>> byName = new LinkedHashMap<>();
    for (Map.Entry<Aspect, Instances> entry : instances.entrySet()) {
      for (String name : entry.getValue().unused()) {
        byName.computeIfAbsent(name, unused -> new ArrayList<>()).add(entry.getKey());
      }
    }
    List<Draft> blanks = new ArrayList<>();
    for (Map.Entry<String, List<Aspect>> entry : byName.entrySet()) {
      List<Aspect> aspects = entry.getValue();
      // A rule has one bulkhead, and so has an annotated method.
      boolean both = aspects.contains(Aspect.BULKHEAD) && aspects.remove(Aspect.THREAD_POOL);
      blanks.add(blank(entry.getKey(), "", aspects, both));
      if (both) {
        aspects.set(aspects.indexOf(Aspect.BULKHEAD), Aspect.THREAD_POOL);
        Draft pooled = blank(entry.getKey(), "-pool", aspects, true);
        pooled.notes.add(
            "The rule above with its thread pool, for methods with @Bulkhead(type = THREADPOOL).");
        blanks.add(pooled);
      }
    }
    return blanks;
  }

  private Draft blank(String name, String suffix, List<Aspect> aspects, boolean shared)
      throws ImportException {
    Draft draft = newDraft(name + suffix);
    for (Aspect aspect : aspects) {
      write(draft, aspect, name, name, shared && aspect == Aspect.RATE_LIMITER);
    }
    return draft;
  }

  private static Draft newDraft(String name) {
    Draft draft = new Draft(name, "Resilience4j");
    draft.failures(FailureKeys.RECORD_EXCEPTIONS, Draft.EVERY_EXCEPTION);
    return draft;
  }

  private void write(Draft draft, Aspect aspect, String name, String config, boolean shared)
      throws ImportException {
    Layers layers = Objects.requireNonNull(instances.get(aspect)).get(name, config);
    new Resilience4jSettings(layers, draft)
        .write(
            aspect,
            shared ? sharedNames.of(aspect + " " + name, name + "-" + aspect.prefix) : null);
  }

  /** A method's own annotation beats its class's. */
  private Map<Aspect, JavaClass.Annotation> annotations(JavaClass type, JavaClass.Method method) {
    Map<Aspect, JavaClass.Annotation> found = new EnumMap<>(Aspect.class);
    boolean proxied = (method.modifiers & (Modifier.PRIVATE | Modifier.STATIC)) == 0;
    for (Aspect aspect : Aspect.values()) {
      JavaClass.Annotation annotation =
          JavaClass.Annotation.find(method.annotations, aspect.annotation);
      if (annotation != null && !proxied) {
        notes.add(
            Notes.quote(method.patternIn(type))
                + " was left out: Spring ignores annotations on a private or static method.");
      }
      if (annotation == null) {
        annotation = JavaClass.Annotation.find(type.annotations, aspect.annotation);
        annotation = annotation != null && isCoveredByItsClass(type, method) ? annotation : null;
      }
      if (annotation != null
          && proxied
          && annotation.text("type", "").equals("THREADPOOL") == (aspect == Aspect.THREAD_POOL)) {
        found.put(aspect, annotation);
      }
    }
    return found;
  }

  /**
   * A class's annotation leaves out Object's methods, and fallbacks, which its breaker would
   * reject.
   */
  private static boolean isCoveredByItsClass(JavaClass type, JavaClass.Method method) {
    return !method.name.matches("toString|hashCode|equals")
        && Stream.concat(
                type.annotations.stream(),
                type.methods.stream().flatMap(other -> other.annotations.stream()))
            .noneMatch(annotation -> annotation.text("fallbackMethod", "").equals(method.name));
  }

  private void add(
      JavaClass type, JavaClass.Method method, Map<Aspect, JavaClass.Annotation> annotations)
      throws ImportException {
    String pattern = method.patternIn(type);
    Notes found = new Notes();
    Map<Aspect, String> names = new EnumMap<>(Aspect.class);
    List<String> fallbacks = new ArrayList<>();
    boolean hidesFailures = false;
    for (Map.Entry<Aspect, JavaClass.Annotation> entry : annotations.entrySet()) {
      names.put(entry.getKey(), resolve(entry.getValue(), "name", pattern, found));
      String fallback = resolve(entry.getValue(), "fallbackMethod", pattern, found);
      if (!fallback.isEmpty()) {
        hidesFailures |= entry.getKey() != Aspect.RETRY && catchesAll(type, fallback);
        if (fits(type, method, fallback, found)) {
          fallbacks.add(0, fallback);
        }
      }
      if (!entry.getValue().text("permits", "1").equals("1")) {
        found.add(Notes.quote(pattern) + " took several permits a call, and now takes one.");
      }
    }
    boolean retryNeverRan = hidesFailures && names.containsKey(Aspect.RETRY);
    List<Object> key = Arrays.asList(names, fallbacks, retryNeverRan);
    Draft draft = drafts.get(key);
    if (draft == null) {
      draft = newDraft(names.getOrDefault(Aspect.BREAKER, names.values().iterator().next()));
      draft.fallbacks.addAll(fallbacks);
      if (retryNeverRan) {
        draft.switchRetryOff(
            "an inner annotation's fallback answered every failure before @Retry saw it");
      }
      for (Map.Entry<Aspect, JavaClass.Annotation> entry : annotations.entrySet()) {
        String name = Objects.requireNonNull(names.get(entry.getKey()));
        write(draft, entry.getKey(), name, entry.getValue().text("configuration", name), true);
      }
      drafts.put(key, draft);
      if (names.containsKey(Aspect.BREAKER)) {
        byBreaker
            .computeIfAbsent(names.get(Aspect.BREAKER), unused -> new ArrayList<>())
            .add(draft);
      }
    }
    draft.methods.add(pattern);
    found.lines().forEach(draft.notes::add);
  }

  private String resolve(
      JavaClass.Annotation annotation, String attribute, String place, Notes found)
      throws ImportException {
    String written = annotation.text(attribute, "");
    if (written.startsWith("#") || written.startsWith("@")) {
      found.add(
          "The "
              + attribute
              + " "
              + Notes.quote(written)
              + " is worked out at each call, which the agent cannot do; it was taken as plain text.");
    }
    Property filled = configuration.fill(new Property(attribute, written, place));
    return filled == null ? written : filled.value;
  }

  private boolean catchesAll(JavaClass type, String fallback) {
    return application.lineage(type).stream()
        .flatMap(owner -> owner.methods.stream())
        .anyMatch(
            method ->
                method.name.equals(fallback)
                    && !method.parameters.isEmpty()
                    && method
                        .parameters
                        .get(method.parameters.size() - 1)
                        .matches("java\\.lang\\.(Throwable|Exception)"));
  }

  private boolean fits(JavaClass type, JavaClass.Method method, String fallback, Notes found) {
    int count = method.parameters.size();
    String subject =
        "The fallback " + Notes.quote(fallback) + " of " + Notes.quote(method.patternIn(type));
    boolean fits = false;
    for (JavaClass.Method candidate : application.fallbacks(type, method, fallback)) {
      if (candidate.parameters.size() > count) {
        String taken = candidate.parameters.get(count);
        if (taken.startsWith("io.github.resilience4j.")) {
          found.add(
              subject
                  + " is never called for "
                  + Notes.quote(taken)
                  + ", which the agent does not throw.");
        } else {
          fits = true;
        }
      }
    }
    if (!fits) {
      found.add(
          subject
              + " was left out: the agent needs one that takes the same parameters and then an exception.");
    }
    return fits;
  }
}
