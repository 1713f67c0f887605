package legacy.ops;

/** A hierarchy for {@code check --classpath}. */
public final class Stores {
  private Stores() {}

  /** Named by a rule. */
  public interface Store {
    String find(String key);
  }

  /** Has the method without being a store. */
  public static class Base {
    public String find(String key) {
      return "base";
    }
  }

  /** Inherits its implementation. */
  public static final class Heir extends Base implements Store {}

  /** Has its own, and an overload that the interface lacks. */
  public static final class Disk implements Store {
    @Override
    public String find(String key) {
      return "disk";
    }

    public String find(int index) {
      return "overload";
    }
  }
}
