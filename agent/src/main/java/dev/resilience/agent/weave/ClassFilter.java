package dev.resilience.agent.weave;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Spares the pointcuts nearly every class that loads: they see only those that hold one of their
 * clues. A clue is never taken back, since one too many costs no more than a closer look.
 *
 * <p>A class is offered before the interfaces that it causes to load, so one of those may become a
 * clue too late for it. The last classes with interfaces are kept for that.
 */
public final class ClassFilter {
  private static final int MAX_KEPT = 128;

  /** How much of a name's end is compared. */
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

  private final ConstantFilter constants = new ConstantFilter();
  private final boolean[] tails = new boolean[1 << 16];

  private volatile boolean includesJdk;

  /** Written under this object's monitor, which also guards all below. */
  private volatile int lateClues;

  private final @Nullable Kept[] kept = new Kept[MAX_KEPT];
  private int next;

  /** A class whose name ends like this one, as that of a shaded copy does. */
  public void addClass(String className) {
    tails[tail(className)] = true;
  }

  /**
   * A class outside the JDK that has this constant: a class's name, a member's, or a descriptor.
   */
  public void addConstant(String text) {
    constants.add(text);
  }

  /** Has the JDK's own classes searched for constants too. */
  public void includeJdk() {
    // The first read of one of the JDK's files loads classes, which must not wait for a
    // transformer.
    new ClassShape(Object.class.getName(), null, null, null).reader();
    includesJdk = true;
  }

  /** False if the class holds no clue. */
  boolean passes(@Nullable ClassLoader loader, String internalName, byte[] file) {
    int lateBefore = lateClues;
    if (tails[tail(internalName)]) {
      return true;
    }
    if (loader == null && !includesJdk && isOfTheJdk(internalName)) {
      return false;
    }
    int end = constants.search(file);
    if (end == ConstantFilter.FOUND || end + 8 > file.length) {
      return true;
    }
    boolean hasInterfaces = ConstantFilter.unsignedShort(file, end + 6) > 0;
    return hasInterfaces && !keep(new Kept(internalName, loader, file), lateBefore);
  }

  private static boolean isOfTheJdk(String internalName) {
    return internalName.startsWith("java/")
        || internalName.startsWith("jdk/")
        || internalName.startsWith("sun/");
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
    if (!constants.add(interfaceName)) {
      return overlooked;
    }
    lateClues = lateClues + 1;
    for (int i = 0; i < MAX_KEPT; i++) {
      Kept one = kept[i];
      if (one != null && constants.search(one.file) == ConstantFilter.FOUND) {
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
      hash = hash * 31 + ConstantFilter.folded(name.charAt(i));
    }
    return (hash ^ hash >>> 16) & 0xFFFF;
  }
}
