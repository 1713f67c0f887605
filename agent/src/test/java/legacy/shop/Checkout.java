package legacy.shop;

import java.util.stream.Stream;

/** Stands for an application's code, which lies outside the agent's packages. */
public final class Checkout {
  private Checkout() {}

  public static void pay(Runnable call) {
    Stream.of(call).forEach(present -> present.run());
  }

  public static void payTwoLevelsDown(Runnable call) {
    charge(call);
  }

  private static void charge(Runnable call) {
    call.run();
  }
}
