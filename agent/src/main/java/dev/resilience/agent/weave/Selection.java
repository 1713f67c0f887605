package dev.resilience.agent.weave;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What the pointcuts chose of one class. */
public final class Selection {
  /** One advice to put in. */
  public static final class Choice {
    public final MethodShape method;
    public final String purpose;
    final Adapter.Factory adapter;

    Choice(MethodShape method, String purpose, Adapter.Factory adapter) {
      this.method = method;
      this.purpose = purpose;
      this.adapter = adapter;
    }
  }

  /** For each method, the outermost advice first. */
  public final List<Choice> choices = new ArrayList<>();

  /** The lambdas that are to get a class which can be woven. */
  public final List<Choice> lambdas = new ArrayList<>(0);

  final Set<String> revisits = new HashSet<>();

  /** The purpose is for the log: "jdbc", "rule payments". */
  public void weave(MethodShape method, String purpose, Adapter.Factory adapter) {
    if (method.isWeavable()) {
      choices.add(new Choice(method, purpose, adapter));
    }
  }

  /** Takes one of {@link ClassShape#lambdas}. */
  public void wrapLambda(MethodShape lambda, String purpose) {
    lambdas.add(new Choice(lambda, purpose, new LambdaWrapper.Wrappers()));
  }

  boolean isEmpty() {
    return choices.isEmpty() && lambdas.isEmpty();
  }

  /** Has a supertype offered again if it is already loaded, since more of it is now wanted. */
  public void revisit(String className) {
    revisits.add(className);
  }
}
