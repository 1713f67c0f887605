package legacy.methods;

import java.lang.reflect.Proxy;

/** Methods that always fail, each declared or reached in another way. */
public final class Shapes {
  interface Gateway {
    String charge(String name);
  }

  static final class CardGateway implements Gateway {
    @Override
    public String charge(String name) {
      return Runs.noteAndFail(name);
    }
  }

  interface Greeting {
    default String greet(String name) {
      return Runs.noteAndFail(name);
    }
  }

  interface Store<T> {
    T load(T name);
  }

  static final class TextStore implements Store<String> {
    @Override
    public String load(String name) {
      return Runs.noteAndFail(name);
    }
  }

  static class Report {
    String print(String name) {
      return Runs.noteAndFail(name);
    }
  }

  static final class SalesReport extends Report {}

  static final class StockReport extends Report {}

  static class Mailer {
    String send(String name) {
      return Runs.noteAndFail(name);
    }
  }

  static final class SigningMailer extends Mailer {
    @Override
    String send(String name) {
      return super.send(name) + " (signed)";
    }
  }

  /** Public, so that its proxy class is in a package of the JDK's choosing. */
  public interface Directory {
    String find(String name);
  }

  private Shapes() {}

  /** Reaches the method of this shape, which notes its runs under the shape's name. */
  public static String call(String shape) {
    switch (shape) {
      case "static":
        return staticMethod(shape);
      case "private":
        return new Shapes().privateMethod(shape);
      case "synchronized":
        return new Shapes().synchronizedMethod(shape);
      case "interface":
        return new CardGateway().charge(shape);
      case "default":
        return new Greeting() {}.greet(shape);
      case "bridge":
        Store<String> store = new TextStore();
        return store.load(shape);
      case "inherited":
        return new SalesReport().print(shape);
      case "sibling":
        return new StockReport().print(shape);
      case "super":
        return new SigningMailer().send(shape);
      case "overloads":
        return overloaded(shape);
      case "recursion":
        return recursive(shape, 5);
      case "signature":
        return signed(shape, 1);
      case "other-signature":
        return signed(shape, "1");
      case "proxy":
        return directory().find(shape);
      default:
        throw new IllegalArgumentException(shape);
    }
  }

  static String staticMethod(String name) {
    return Runs.noteAndFail(name);
  }

  private String privateMethod(String name) {
    return Runs.noteAndFail(name);
  }

  synchronized String synchronizedMethod(String name) {
    return Runs.noteAndFail(name);
  }

  static String overloaded(String name) {
    return overloaded(name, "");
  }

  static String overloaded(String name, String suffix) {
    return Runs.noteAndFail(name) + suffix;
  }

  static String recursive(String name, int depth) {
    return depth == 0 ? Runs.noteAndFail(name) : recursive(name, depth - 1);
  }

  static String signed(String name, int suffix) {
    return Runs.noteAndFail(name) + suffix;
  }

  static String signed(String name, String suffix) {
    return Runs.noteAndFail(name) + suffix;
  }

  private static Directory directory() {
    return (Directory)
        Proxy.newProxyInstance(
            Shapes.class.getClassLoader(),
            new Class<?>[] {Directory.class},
            (proxy, method, arguments) -> Runs.noteAndFail((String) arguments[0]));
  }
}
