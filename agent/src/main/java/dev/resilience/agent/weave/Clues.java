package dev.resilience.agent.weave;

import static dev.resilience.agent.weave.ConstantFilter.ALL_MARKS;
import static dev.resilience.agent.weave.ConstantFilter.HAS_INTERFACES;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Spares the pointcuts nearly every class that loads: each sees only those that hold one of its
 * clues, which are names of classes and texts among the constants. A clue is never taken back,
 * since one too many costs no more than a closer look.
 *
 * <p>A class is offered before the interfaces that it causes to load, so one of those may become a
 * clue too late for it. The last classes with interfaces are kept for that.
 */
final class Clues {
  private static final int MAX_KEPT = 128;

  /** How many characters at the end of a class's name are compared. */
  private static final int TAIL = 10;

  private static final class Kept {
    final String internalName;
    final @Nullable WeakReference<ClassLoader> loader;
    final byte[] file;

    Kept(String internalName, @Nullable ClassLoader loader, byte[] file) {
      this.internalName = internalName;
      this.loader = loader == null ? null : new WeakReference<>(loader);
      this.file = file;
    }
  }

  final ConstantFilter constants = new ConstantFilter();
  private final boolean[] tails = new boolean[1 << 16];

  private volatile boolean includesJdk;

  /** Written under this object's monitor, which also guards all below. */
  private volatile int lateClues;

  private final @Nullable Kept[] kept = new Kept[MAX_KEPT];
  private int next;

  /** Has every pointcut asked about a class whose name ends like this one. */
  void addClass(String className) {
    tails[tail(className)] = true;
  }

  void includeJdk() {
    // The first read of one of the JDK's files loads classes, which must not wait for a
    // transformer.
    new ClassShape(Object.class.getName(), null, null, null).reader();
    includesJdk = true;
  }

  /**
   * Whether the class is one of the JDK's that no clue names. The name may have dots or slashes.
   */
  boolean rulesOutByName(@Nullable ClassLoader loader, String name) {
    return loader == null && !includesJdk && isOfTheJdk(name) && !tails[tail(name)];
  }

  /** Returns the marks of the clues that the class holds. */
  int search(@Nullable ClassLoader loader, String internalName, byte[] file) {
    int lateBefore = lateClues;
    if (tails[tail(internalName)]) {
      return ALL_MARKS;
    }
    int found = constants.search(file);
    int marks = found & ALL_MARKS;
    boolean mayMissAClue = (found & HAS_INTERFACES) != 0 && marks != ALL_MARKS;
    return mayMissAClue && !keep(new Kept(internalName, loader, file), lateBefore)
        ? ALL_MARKS
        : marks;
  }

  private static boolean isOfTheJdk(String name) {
    int end =
        name.startsWith("java") ? 4 : name.startsWith("jdk") || name.startsWith("sun") ? 3 : 0;
    return end > 0 && (name.startsWith("/", end) || name.startsWith(".", end));
  }

  /** Returns false if a clue has come since the class was searched. */
  private synchronized boolean keep(Kept one, int lateBefore) {
    kept[next] = one;
    next = (next + 1) % MAX_KEPT;
    return lateClues == lateBefore;
  }

  /** Makes a clue of an interface. Returns the kept classes that would have passed with it. */
  synchronized List<ClassShape> addLate(String interfaceName) {
    List<ClassShape> overlooked = new ArrayList<>(0);
    if (!constants.add(interfaceName, ALL_MARKS)) {
      return overlooked;
    }
    lateClues = lateClues + 1;
    for (int i = 0; i < MAX_KEPT; i++) {
      Kept one = kept[i];
      if (one != null && (constants.search(one.file) & ALL_MARKS) == ALL_MARKS) {
        kept[i] = null;
        ClassLoader loader = one.loader == null ? null : one.loader.get();
        if (loader != null || one.loader == null) {
          overlooked.add(
              new ClassShape(one.internalName.replace('/', '.'), loader, null, one.file));
        }
      }
    }
    return overlooked;
  }

  private static int tail(String name) {
    int hash = 0;
    for (int i = Math.max(0, name.length() - TAIL); i < name.length(); i++) {
      hash = hash * 31 + ConstantFilter.FOLDED[name.charAt(i) & 0xFF];
    }
    return (hash ^ hash >>> 16) & 0xFFFF;
  }
}
