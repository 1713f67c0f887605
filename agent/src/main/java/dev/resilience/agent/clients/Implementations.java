package dev.resilience.agent.clients;

import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.ClassFilter;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Selection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A pointcut for the methods of named types, in every class that implements or extends them. */
public final class Implementations implements Pointcut {
  private final String purpose;

  /** By the name of a type, and then by a method's name or signature. */
  private final Map<String, Map<String, Adapter.Factory>> byType = new HashMap<>();

  private final List<String> clues = new ArrayList<>();

  /** Pointcuts with one purpose must name the same methods. */
  public Implementations(String purpose) {
    this.purpose = purpose;
  }

  /**
   * Adds methods, each a name for all overloads or a signature such as "commit()". A type in {@code
   * javax} stands for its twin in {@code jakarta} too.
   */
  public Implementations add(String type, Adapter.Factory adapter, String... methods) {
    for (String name : withTwin(type)) {
      byType.putIfAbsent(name, new HashMap<>());
      Map<String, Adapter.Factory> adapters = Objects.requireNonNull(byType.get(name));
      for (String method : methods) {
        adapters.put(name.equals(type) ? method : twin(method), adapter);
      }
    }
    return foundBy(type);
  }

  /** Adds constants that give away a class which has one of the types only through a supertype. */
  public Implementations foundBy(String... constants) {
    for (String constant : constants) {
      clues.addAll(withTwin(constant));
    }
    return this;
  }

  private static Set<String> withTwin(String name) {
    return new HashSet<>(Arrays.asList(name, twin(name)));
  }

  private static String twin(String name) {
    return name.replace("javax", "jakarta");
  }

  @Override
  public String key() {
    return purpose;
  }

  @Override
  public boolean giveClues(ClassFilter classFilter) {
    for (String clue : clues) {
      classFilter.addConstant(clue);
    }
    return true;
  }

  @Override
  public boolean mayMatch(ClassShape type) {
    if (type.isJdk() || type.name.contains("$Proxy")) {
      return false;
    }
    for (ClassShape supertype : type.hierarchy()) {
      if (byType.containsKey(supertype.name)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void select(ClassShape type, Selection selection) {
    Map<String, Adapter.Factory> adapters = new HashMap<>();
    List<ClassShape> hierarchy = type.hierarchy();
    for (int i = hierarchy.size() - 1; i >= 0; i--) { // The nearest type has the last word.
      adapters.putAll(byType.getOrDefault(hierarchy.get(i).name, Collections.emptyMap()));
    }
    for (MethodShape method : type.methods()) {
      Adapter.Factory adapter =
          adapters.getOrDefault(method.signature(), adapters.get(method.name));
      if (adapter != null && method.isInheritable()) {
        selection.weave(method, purpose, adapter);
      }
    }
  }
}
