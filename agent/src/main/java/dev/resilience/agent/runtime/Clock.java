package dev.resilience.agent.runtime;

/** Monotonic time. As with {@link System#nanoTime}, only the difference of two readings matters. */
public interface Clock {
  /** Not a lambda, whose first use would cost the application's start tens of milliseconds. */
  Clock SYSTEM =
      new Clock() {
        @Override
        public long nanoTime() {
          return System.nanoTime();
        }
      };

  long nanoTime();
}
