package dev.resilience.agent.weave;

import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Methods that a matching class inherits from one that does not match. They are woven where they
 * are declared, and their adapters check the receiver.
 */
public final class Inherited {
  private final Map<String, Set<String>> signatures = new ConcurrentHashMap<>();

  public void add(ClassShape declaring, MethodShape method, Selection selection) {
    signatures.putIfAbsent(declaring.name, ConcurrentHashMap.newKeySet());
    if (Objects.requireNonNull(signatures.get(declaring.name)).add(method.signature())) {
      selection.revisit(declaring.name);
    }
  }

  public boolean includes(ClassShape type) {
    return signatures.containsKey(type.name);
  }

  public boolean includes(ClassShape type, MethodShape method) {
    return signatures.getOrDefault(type.name, Collections.emptySet()).contains(method.signature());
  }
}
