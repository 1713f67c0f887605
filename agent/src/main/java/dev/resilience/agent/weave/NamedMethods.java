package dev.resilience.agent.weave;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** A pointcut for methods that are known by class, name and parameters. */
public final class NamedMethods implements Pointcut {
  private final String purpose;
  private final Map<String, Map<String, Adapter.Factory>> byType = new HashMap<>();
  private boolean relocatedToo;

  /** Pointcuts with one purpose must name the same methods. */
  public NamedMethods(String purpose) {
    this.purpose = purpose;
  }

  /**
   * Each method is a name, for all overloads, or a name and descriptor's parameters: "read([B)".
   */
  public NamedMethods add(String className, Adapter.Factory adapter, String... methods) {
    byType.putIfAbsent(className, new HashMap<>());
    for (String method : methods) {
      Objects.requireNonNull(byType.get(className)).put(method, adapter);
    }
    return this;
  }

  /** Also selects the same methods under a {@link Relocation}. */
  public NamedMethods relocatedToo() {
    relocatedToo = true;
    return this;
  }

  @Override
  public String key() {
    return purpose;
  }

  @Override
  public boolean giveClues(ClassFilter classFilter) {
    for (String className : byType.keySet()) {
      classFilter.addClass(className);
    }
    return true;
  }

  @Override
  public boolean mayMatch(ClassShape type) {
    return byType.containsKey(knownName(type));
  }

  @Override
  public void select(ClassShape type, Selection selection) {
    Map<String, Adapter.Factory> methods = Objects.requireNonNull(byType.get(knownName(type)));
    Relocation relocation = Relocation.of(type.name);
    for (MethodShape method : type.methods()) {
      String signature = relocation.originalSignature(method.signature());
      Adapter.Factory adapter = methods.getOrDefault(signature, methods.get(method.name));
      if (adapter != null) {
        selection.weave(method, purpose, adapter);
      }
    }
  }

  private String knownName(ClassShape type) {
    return relocatedToo ? Relocation.originalName(type.name) : type.name;
  }
}
