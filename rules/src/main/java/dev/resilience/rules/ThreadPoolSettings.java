package dev.resilience.rules;

import java.time.Duration;

/** The pool of a bulkhead that runs calls on threads of its own. */
public final class ThreadPoolSettings {
  public final int maxThreadPoolSize;
  public final int coreThreadPoolSize;
  public final int queueCapacity;
  public final Duration keepAliveDuration;

  public ThreadPoolSettings(
      int maxThreadPoolSize,
      int coreThreadPoolSize,
      int queueCapacity,
      Duration keepAliveDuration) {
    this.maxThreadPoolSize = maxThreadPoolSize;
    this.coreThreadPoolSize = coreThreadPoolSize;
    this.queueCapacity = queueCapacity;
    this.keepAliveDuration = keepAliveDuration;
  }
}
