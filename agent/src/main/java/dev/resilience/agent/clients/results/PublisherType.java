package dev.resilience.agent.clients.results;

import dev.resilience.agent.weave.Adapter;

/** One library's publisher. Its method only assembles it, and each subscription is a call. */
public final class PublisherType {
  /** How many values a subscription gives. */
  public enum Values {
    NONE,
    ONE,
    AT_MOST_ONE,
    MANY
  }

  /** Makes the adapter that wraps what a method returns. */
  public final Adapter.Factory adapters;

  public final Values values;

  public PublisherType(Adapter.Factory adapters, Values values) {
    this.adapters = adapters;
    this.values = values;
  }
}
