package dev.resilience.agent.weave;

import java.util.HashSet;
import java.util.Set;

/**
 * Names to look for among a class file's constants, which is far quicker than reading its methods.
 * A class that declares a method, or implements it with a lambda, has its name there.
 */
public final class MethodNames {
  private final Set<String> names = new HashSet<>();
  private final ConstantFilter filter = new ConstantFilter();
  private boolean all;

  /** All names have to be added before the first class is tested. */
  public void add(String name) {
    names.add(name);
    filter.add(name, 1);
  }

  /** Makes every name count, as a wildcard does. */
  public void addAll() {
    all = true;
  }

  public boolean areAll() {
    return all;
  }

  public boolean contains(String name) {
    return all || names.contains(name);
  }

  boolean mayBeIn(byte[] file) {
    return all || (filter.search(file) & 1) != 0;
  }
}
