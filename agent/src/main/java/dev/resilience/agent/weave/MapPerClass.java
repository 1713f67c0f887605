package dev.resilience.agent.weave;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A map for each class. The class keeps it, so its entries do not keep that class's loader alive.
 */
public final class MapPerClass<K, V> extends ClassValue<Map<K, V>> {
  @Override
  protected Map<K, V> computeValue(Class<?> type) {
    return new ConcurrentHashMap<>();
  }
}
