package dev.resilience.agent.runtime;

/** Monotonic time. As with {@link System#nanoTime}, only the difference of two readings matters. */
public interface Clock {
  /** This is no lambda, since one of those takes longer to link than a class takes to load. */
  Clock SYSTEM =
      new Clock() {
        @Override
        public long nanoTime() {
          return System.nanoTime();
        }
      };

  long nanoTime();
}
