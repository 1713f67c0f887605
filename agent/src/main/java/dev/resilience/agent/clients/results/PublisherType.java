package dev.resilience.agent.clients.results;

import dev.resilience.agent.weave.Adapter;

/** One library's publisher. Its method only assembles it, and each subscription is a call. */
public final class PublisherType {
  /** Makes the adapter that wraps what a method returns. */
  public final Adapter.Factory adapters;

  /** Whether it is a stream, which is empty when it has no elements, whatever their type. */
  public final boolean hasManyValues;

  private PublisherType(Adapter.Factory adapters, boolean hasManyValues) {
    this.adapters = adapters;
    this.hasManyValues = hasManyValues;
  }

  static PublisherType ofOneValue(Adapter.Factory adapters) {
    return new PublisherType(adapters, false);
  }

  static PublisherType ofManyValues(Adapter.Factory adapters) {
    return new PublisherType(adapters, true);
  }
}
