package dev.resilience.agent.weave;

import dev.resilience.agent.boot.Privileged;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The pointcuts in force, and which of them have to see a class that is loading. */
final class ActivePointcuts {
  final List<Pointcut> all;
  private final ClassFilter classFilter;

  /** Those whose clues do not hold for every loader. */
  private final List<Pointcut> clueless = new ArrayList<>();

  private final WeakIdentityMap<ClassLoader, List<Pointcut>> cluelessIn = new WeakIdentityMap<>();

  ActivePointcuts(List<Pointcut> all, ClassFilter classFilter) {
    this.all = all;
    this.classFilter = classFilter;
    for (Pointcut pointcut : all) {
      if (!pointcut.giveClues(classFilter)) {
        clueless.add(pointcut);
      }
    }
  }

  List<Pointcut> of(@Nullable ClassLoader loader, String internalName, byte[] file) {
    List<Pointcut> inAnyCase =
        clueless.isEmpty() || loader == null ? clueless : cluelessIn(loader, internalName);
    return classFilter.passes(loader, internalName, file) ? all : inAnyCase;
  }

  /** Threads that race for a new loader each do the work, so that none waits. */
  private List<Pointcut> cluelessIn(ClassLoader loader, String internalName) {
    List<Pointcut> known = cluelessIn.get(loader);
    if (known != null) {
      return known;
    }
    ClassShape first = new ClassShape(internalName.replace('/', '.'), loader, null, null);
    if (first.isJdk() || Privileged.get(() -> Transformer.isOffLimits(loader, first.name))) {
      return clueless;
    }
    List<Pointcut> still = new ArrayList<>();
    for (Pointcut pointcut : clueless) {
      if (!pointcut.giveCluesBeside(first, classFilter)) {
        still.add(pointcut);
      }
    }
    return cluelessIn.putIfAbsent(loader, still);
  }
}
