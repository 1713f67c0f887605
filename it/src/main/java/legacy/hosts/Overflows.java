package legacy.hosts;

/** Runs out of stack in and around guarded methods. */
public final class Overflows {
  private Overflows() {}

  /** Overflows inside the guard, and then calls it again on the same thread. */
  public static int recurseThenCall() {
    try {
      return down(-1);
    } catch (StackOverflowError expected) {
      return down(3);
    }
  }

  public static int down(int depth) {
    return depth == 0 ? 0 : 1 + across(depth - 1);
  }

  static int across(int depth) {
    return down(depth);
  }

  /**
   * Enters the guard at every depth from the stack's end upwards, so that each step of the agent's
   * is at some time the one that overflows. Returns how many calls did.
   */
  public static int callAtTheEdge() {
    int[] overflowed = {0};
    int[] toSucceed = {50};
    descend(overflowed, toSucceed);
    return overflowed[0];
  }

  @SuppressWarnings("InfiniteRecursion")
  private static void descend(int[] overflowed, int[] toSucceed) {
    try {
      descend(overflowed, toSucceed);
    } catch (StackOverflowError expected) {
      // This is the deepest frame.
    }
    try {
      if (toSucceed[0] > 0) {
        toSucceed[0] -= leaf();
      }
    } catch (StackOverflowError expected) {
      overflowed[0]++;
    }
  }

  public static int leaf() {
    return 1;
  }
}
