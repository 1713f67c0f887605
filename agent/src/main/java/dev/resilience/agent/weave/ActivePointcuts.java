package dev.resilience.agent.weave;

import dev.resilience.agent.boot.Privileged;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pointcuts in force, and which of them have to see a class that is loading. A set of them is
 * written as {@link ConstantFilter} marks, by position. Pointcuts that share a mark are asked
 * together.
 */
final class ActivePointcuts {
  final List<Pointcut> all;

  private final Clues clues;

  /** The pointcuts whose clues do not hold for every loader. */
  private final boolean[] isClueless;

  private final int clueless;
  private final WeakIdentityMap<ClassLoader, Integer> cluelessIn = new WeakIdentityMap<>();

  ActivePointcuts(List<Pointcut> all, Clues clues) {
    this.all = all;
    this.clues = clues;
    isClueless = new boolean[all.size()];
    int marks = 0;
    for (int i = 0; i < all.size(); i++) {
      isClueless[i] = !all.get(i).giveClues(new ClassFilter(clues, mark(i)));
      marks |= isClueless[i] ? mark(i) : 0;
    }
    clueless = marks;
  }

  private static int mark(int position) {
    return 1 << (position % ConstantFilter.MARKS);
  }

  /** Returns the marks of the pointcuts that may want a class. */
  int concernedWith(@Nullable ClassLoader loader, String internalName, byte[] file) {
    if (clues.rulesOutByName(loader, internalName)) {
      return 0;
    }
    int inAnyCase = clueless == 0 || loader == null ? clueless : cluelessIn(loader, internalName);
    return inAnyCase | clues.search(loader, internalName, file);
  }

  boolean anyMayMatch(int marks, ClassShape type) {
    for (int left = marks; left != 0; left &= left - 1) {
      for (int i = Integer.numberOfTrailingZeros(left); i < all.size(); i += ConstantFilter.MARKS) {
        if (all.get(i).mayMatch(type)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Threads that race for a new loader each do the work, so that none waits. */
  private int cluelessIn(ClassLoader loader, String internalName) {
    Integer known = cluelessIn.get(loader);
    if (known != null) {
      return known;
    }
    ClassShape first = new ClassShape(internalName.replace('/', '.'), loader, null, null);
    if (first.isJdk() || Privileged.get(() -> Transformer.isOffLimits(loader, first.name))) {
      return clueless;
    }
    int still = 0;
    for (int i = 0; i < all.size(); i++) {
      if (isClueless[i] && !all.get(i).giveCluesBeside(first, new ClassFilter(clues, mark(i)))) {
        still |= mark(i);
      }
    }
    return cluelessIn.putIfAbsent(loader, still);
  }
}
