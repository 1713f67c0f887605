package dev.resilience.agent.clients.method;

/**
 * Makes sure that the stack has room to load and initialize a few classes. A static initializer
 * that overflows breaks its class for good, and a method's first call may come before the
 * background thread has run the initializers.
 */
final class StackRoom {
  /** These take about 30 KB. */
  private static final int FRAMES = 160;

  private StackRoom() {}

  /** Throws {@link StackOverflowError} if the current thread is near the end of its stack. */
  static void require() {
    long unused = use(FRAMES, 1, 2, 3, 4, 5, 6, 7);
  }

  /** Each frame keeps seven numbers across its call, so that it is large in compiled code too. */
  private static long use(int frames, long a, long b, long c, long d, long e, long f, long g) {
    return frames == 0
        ? 0
        : (use(frames - 1, b, c, d, e, f, g, a + 1) ^ a) * b + (c ^ d) + e * f + g;
  }
}
