package legacy.startup;

/** Prints "hello", or "refused" when a rule keeps it from greeting. */
public final class Greeter {
  private Greeter() {}

  public static void main(String[] args) {
    try {
      System.out.println(greet());
    } catch (RuntimeException e) {
      System.out.println("refused");
    }
  }

  public static String greet() {
    return "hello";
  }
}
