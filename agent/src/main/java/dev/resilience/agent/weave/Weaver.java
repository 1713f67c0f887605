package dev.resilience.agent.weave;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.rules.LogSettings.Level;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps the JVM's classes, loading and loaded, woven as the pointcuts in force ask. */
public final class Weaver {
  /** The time between searches for missed classes, each of which looks at every loaded class. */
  private static final long SEARCH_NANOS = 5_000_000_000L;

  /** The longest time between searches, when nothing suggests that a class was missed. */
  private static final long BLIND_SEARCH_NANOS = 60_000_000_000L;

  private final Instrumentation instrumentation;
  private final Environment environment;
  private final Sites sites;
  private final Transformer transformer;
  private long searchedAt;

  public Weaver(Instrumentation instrumentation, RulebookView rulebook) {
    this.instrumentation = instrumentation;
    this.environment = rulebook.environment;
    this.sites = new Sites(rulebook);
    this.transformer = new Transformer(sites, environment.events, environment.activity);
  }

  public void install() {
    ResilienceHook.install(sites);
    transformer.prepare();
    instrumentation.addTransformer(transformer, true);
  }

  /** Gives every class its own bytecode back. Frames that are running end as they began. */
  public synchronized void uninstall() {
    apply(Collections.emptyList());
    instrumentation.removeTransformer(transformer);
    ResilienceHook.install(null);
    sites.close();
  }

  /** Weaves and unweaves the loaded classes on which the old and the new pointcuts differ. */
  public synchronized void apply(List<Pointcut> wanted) {
    Map<String, Pointcut> old = new HashMap<>();
    for (Pointcut pointcut : transformer.pointcuts()) {
      old.put(pointcut.key(), pointcut);
    }
    List<Pointcut> next = new ArrayList<>();
    List<Pointcut> changed = new ArrayList<>();
    for (Pointcut pointcut : wanted) {
      Pointcut kept = old.remove(pointcut.key());
      next.add(kept != null ? kept : pointcut);
      if (kept == null) {
        changed.add(pointcut);
        // This loads the classes that the pointcut needs, which must not wait for the transformer.
        pointcut.mayMatch(ClassShape.of(Object.class));
      }
    }
    changed.addAll(old.values());
    transformer.use(next);
    if (!changed.isEmpty()) {
      retransformWhere(changed, false);
      revisit();
    }
  }

  /**
   * Catches up with what could not be woven as it loaded: the JVM does not offer a class that loads
   * from inside a transformer, and a supertype may have loaded before anything showed a need for
   * it.
   */
  public synchronized void catchUp() {
    revisit();
    long now = environment.now();
    // Nothing tells of a class that was not offered because the heap or the stack was full.
    if (now - searchedAt >= SEARCH_NANOS
        && (transformer.busy.getAndSet(false) || now - searchedAt >= BLIND_SEARCH_NANOS)) {
      searchedAt = now;
      retransformWhere(transformer.pointcuts(), true);
      sites.expunge();
    }
  }

  private void retransformWhere(List<Pointcut> pointcuts, boolean onlyMissed) {
    if (pointcuts.isEmpty()) {
      return;
    }
    Set<Class<?>> found = new LinkedHashSet<>();
    for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
      ClassLoader loader = loaded.getClassLoader();
      if (transformer.clues.rulesOutByName(loader, loaded.getName())
          || loaded.isArray()
          || Transformer.isOffLimits(loader, loaded.getName())) {
        continue;
      }
      ClassShape type = ClassShape.of(loaded);
      if (onlyMissed && transformer.wasOffered(type)) {
        continue;
      }
      // A slash marks a hidden class, such as a lambda's, which no agent can change.
      if (type.name.indexOf('/') >= 0) {
        Class<?> maker = makerOfWantedLambda(pointcuts, type);
        if (maker != null && !(onlyMissed && wrapsAlready(maker, loaded))) {
          transformer.markOffered(type.loader, type.name);
          found.add(maker);
        }
      } else if (anyMayMatch(pointcuts, type) && instrumentation.isModifiableClass(loaded)) {
        found.add(loaded);
      }
    }
    retransform(new ArrayList<>(found));
  }

  private boolean wrapsAlready(Class<?> maker, Class<?> lambda) {
    return transformer.wrapsLambdas(ClassShape.of(maker), lambda.getInterfaces()[0].getName());
  }

  /** A lambda's class is named after the class that makes it. Returns null for any other class. */
  private static @Nullable Class<?> makerOfWantedLambda(
      List<Pointcut> pointcuts, ClassShape hidden) {
    int end = hidden.loader == null ? -1 : hidden.name.indexOf("$$Lambda");
    try {
      for (int i = 0; end > 0 && i < pointcuts.size(); i++) {
        if (pointcuts.get(i).wantsLambdas(hidden)) {
          return Class.forName(hidden.name.substring(0, end), false, hidden.loader);
        }
      }
      return null;
    } catch (ClassNotFoundException | LinkageError makerIsHiddenToo) {
      return null;
    }
  }

  private static boolean anyMayMatch(List<Pointcut> pointcuts, ClassShape type) {
    for (Pointcut pointcut : pointcuts) {
      if (pointcut.mayMatch(type)) {
        return true;
      }
    }
    return false;
  }

  private void revisit() {
    while (!transformer.revisits.isEmpty()) {
      Set<String> names = new HashSet<>(transformer.revisits);
      transformer.revisits.removeAll(names);
      List<Class<?>> found = new ArrayList<>();
      for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
        if (names.contains(loaded.getName())) {
          found.add(loaded);
        }
      }
      retransform(found);
    }
  }

  /**
   * Changes all the classes at once, which pauses the JVM once. If that fails, it changes them one
   * by one, to spare the others.
   */
  private void retransform(List<Class<?>> classes) {
    if (classes.isEmpty()) {
      return;
    }
    // If the transformer meets a full heap, the JVM gives a class its own bytecode and says
    // nothing. So a class counts as missed until the transformer has finished with it.
    for (Class<?> each : classes) {
      transformer.markMissed(each);
    }
    try {
      instrumentation.retransformClasses(classes.toArray(new Class<?>[0]));
    } catch (UnmodifiableClassException | RuntimeException | LinkageError | InternalError problem) {
      if (classes.size() == 1) {
        Class<?> refused = classes.get(0);
        transformer.markOffered(refused.getClassLoader(), refused.getName());
        String text =
            "left "
                + refused.getName()
                + " as it is, since the JVM would not change it: "
                + problem;
        environment.events.emitOnce(Event.of(Level.WARN, "not-woven", text));
        return;
      }
      for (Class<?> one : classes) {
        retransform(Collections.singletonList(one));
      }
    }
  }
}
