package dev.resilience.agent.weave;

import java.util.function.Function;

/**
 * What a function gives for each class. It is found when first asked for, and the class keeps it.
 */
public final class PerClass<T> extends ClassValue<T> {
  private final Function<Class<?>, T> find;

  public PerClass(Function<Class<?>, T> find) {
    this.find = find;
  }

  @Override
  protected T computeValue(Class<?> type) {
    return find.apply(type);
  }
}
