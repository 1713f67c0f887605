package dev.resilience.agent.weave;

import static dev.resilience.agent.weave.ConstantFilter.ALL_MARKS;

import dev.resilience.agent.boot.AotTraining;
import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.runtime.Activity;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.Stopping;
import dev.resilience.rules.LogSettings.Level;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Weaves classes as they load. It loads no class of the application's and waits for no thread. */
final class Transformer implements ClassFileTransformer {
  private static final ClassLoader OWN_LOADER = Transformer.class.getClassLoader();

  private final Sites sites;
  private final Events events;
  private final Activity activity;

  /** The names of the classes that every pointcut has seen, by loader. */
  private final WeakIdentityMap<Object, Set<String>> offered = new WeakIdentityMap<>();

  /** The supertypes that have to be woven again, since a subclass needs more of their methods. */
  final Set<String> revisits = ConcurrentHashMap.newKeySet();

  /** Whether classes have loaded since the last search for missed ones. */
  final AtomicBoolean busy = new AtomicBoolean();

  final Clues clues = new Clues();
  private volatile ActivePointcuts activePointcuts =
      new ActivePointcuts(Collections.emptyList(), clues);

  Transformer(Sites sites, Events events, Activity activity) {
    this.activity = activity;
    this.sites = sites;
    this.events = events;
  }

  List<Pointcut> pointcuts() {
    return activePointcuts.all;
  }

  void use(List<Pointcut> next) {
    activePointcuts = new ActivePointcuts(next, clues);
  }

  /**
   * The agent never weaves itself, reflection's accessors, or what an AOT cache needs unchanged.
   */
  static boolean isOffLimits(@Nullable ClassLoader loader, String name) {
    return (loader != null
            && (loader == OWN_LOADER || loader.getClass().getClassLoader() == OWN_LOADER))
        || name.startsWith("dev.resilience.agent.")
        || AotTraining.needsUnchanged(name)
        || name.startsWith("sun.reflect.")
        || name.startsWith("jdk.internal.reflect.");
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String internalName,
      @Nullable Class<?> loaded,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    if (internalName == null || loader == OWN_LOADER) {
      return null;
    }
    activity.note(); // The thread that catches up with classes must not rest now.
    // A timeout's interrupt must not reach this class's initializer, which may come next. Classes
    // of the JDK are left out, since the watchdog may need one while it holds the interrupt's lock.
    if (loader != null && loaded == null) {
      Stopping.get().clearOurInterrupt();
    }
    if (loaded == null && !busy.get()) {
      busy.set(true);
    }
    ActivePointcuts active = activePointcuts;
    int asked = loaded != null ? ALL_MARKS : active.concernedWith(loader, internalName, bytes);
    if (asked == 0) {
      return null;
    }
    ClassShape type = new ClassShape(internalName.replace('/', '.'), loader, loaded, bytes);
    return Privileged.get(() -> offer(active, asked, type));
  }

  /** Loads what {@link #transform} needs for every class, which must not happen inside it. */
  void prepare() {
    Stopping.get().clearOurInterrupt();
    transform(null, "Nothing", null, null, new byte[0]);
  }

  private byte @Nullable [] offer(ActivePointcuts active, int asked, ClassShape type) {
    ClassLoader loader = type.loader;
    String name = type.name;
    if (isOffLimits(loader, name)) {
      return null;
    }
    try {
      // A class that counts as offered is never caught up with, so then every pointcut sees it.
      Selection selection = active.anyMayMatch(asked, type) ? select(active.all, type) : null;
      byte[] woven = selection == null ? null : weave(type, selection);
      if (selection != null || type.isLoaded()) {
        markOffered(loader, name);
      }
      return woven;
    } catch (StackOverflowError | OutOfMemoryError passing) {
      return null; // The search for missed classes finds it, since it is not marked as offered.
    } catch (Throwable problem) {
      markOffered(loader, name);
      events.emitOnce(
          Event.of(
              Level.WARN,
              "not-woven",
              "left " + name + " as it is, since it could not be woven: " + problem));
      return null;
    }
  }

  /** Returns null if no pointcut may match the class. */
  private @Nullable Selection select(List<Pointcut> asked, ClassShape type) {
    Selection selection = null;
    for (int i = 0; i < asked.size(); i++) {
      if (asked.get(i).mayMatch(type)) {
        selection = selection == null ? new Selection() : selection;
        asked.get(i).select(type, selection);
      }
    }
    if (selection != null) {
      for (String supertype : selection.revisits) {
        clues.addClass(supertype);
        revisits.add(supertype);
      }
      if (type.isInterface()) {
        selectOverlooked(type);
      }
    }
    return selection;
  }

  /**
   * Looks again at the classes that loaded just before an interface of theirs that matches. They
   * may need methods of a superclass that is about to load.
   */
  private void selectOverlooked(ClassShape matchingInterface) {
    for (ClassShape overlooked : clues.addLate(matchingInterface.name)) {
      boolean due = !isOffLimits(overlooked.loader, overlooked.name) && !wasOffered(overlooked);
      Selection late = due ? select(pointcuts(), overlooked) : null;
      if (late != null && !late.isEmpty()) {
        revisits.add(overlooked.name);
      }
    }
  }

  private byte @Nullable [] weave(ClassShape type, Selection selection) {
    if (selection.isEmpty()) {
      return null;
    }
    WovenClass file = new WovenClass(Objects.requireNonNull(type.reader()));
    Set<String> methods = new LinkedHashSet<>();
    Set<String> purposes = new LinkedHashSet<>();
    for (Selection.Choice choice : selection.choices) {
      file.advise(choice.method, sites.siteFor(type, choice).number);
      methods.add(choice.method.name);
      purposes.add(choice.purpose);
    }
    for (Selection.Choice lambda : selection.lambdas) {
      file.wrapLambda(lambda.method, sites.siteFor(type, lambda).number);
      methods.add("lambdas of " + lambda.method.returnType());
      purposes.add(lambda.purpose);
      noteWrapping(type, lambda);
    }
    byte[] woven = file.write();
    for (String method : file.tooLarge) {
      String text =
          "left " + type.name + "." + method + " as it is, since it is too large to weave";
      events.emitOnce(Event.of(Level.WARN, "not-woven", text));
    }
    // The line about the class that makes a lambda has told of its wrapper.
    Level level = type.name.contains(LambdaWrapper.NAME_PART) ? Level.DEBUG : Level.INFO;
    String what = String.join(", ", purposes) + ": " + String.join(", ", methods);
    events.emit(Event.of(level, "woven", "woven " + type.name + " for " + what));
    return woven;
  }

  private void noteWrapping(ClassShape maker, Selection.Choice lambda) {
    String made = lambda.method.returnType();
    if (maker.isLoaded() && !wrapsLambdas(maker, made)) {
      events.warnOfNoEffect(
          maker.name
              + " was loaded before "
              + lambda.purpose
              + " named "
              + made
              + ", so the lambdas that it has made of that already are not guarded until a restart");
    }
    markOffered(maker.loader, maker.name + " " + made);
  }

  void markOffered(@Nullable ClassLoader loader, String name) {
    offered.putIfAbsent(keyOf(loader), ConcurrentHashMap.newKeySet()).add(name);
  }

  /** Has the next search for missed classes find this one, unless it is offered before. */
  void markMissed(Class<?> type) {
    Set<String> names = offered.get(keyOf(type.getClassLoader()));
    if (names != null) {
      names.remove(type.getName());
    }
  }

  private Object keyOf(@Nullable ClassLoader loader) {
    return loader == null ? this : loader;
  }

  boolean wasOffered(ClassShape type) {
    return wasOffered(type.loader, type.name);
  }

  /** Whether the lambdas that a class makes of an interface have been chosen for wrapping. */
  boolean wrapsLambdas(ClassShape maker, String interfaceName) {
    return wasOffered(maker.loader, maker.name + " " + interfaceName);
  }

  private boolean wasOffered(@Nullable ClassLoader loader, String name) {
    Set<String> names = offered.get(keyOf(loader));
    return names != null && names.contains(name);
  }
}
