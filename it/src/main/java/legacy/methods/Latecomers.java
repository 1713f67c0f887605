package legacy.methods;

/** Classes whose claim to a rule lies in supertypes that may load after them. */
public final class Latecomers {
  /** What a rule names. */
  public interface Printer {
    String print(String name);
  }

  interface Colour extends Printer {}

  interface Photo extends Colour {}

  abstract static class Laser {
    public String print(String name) {
      return Runs.noteAndFail(name);
    }
  }

  static final class Direct extends Laser implements Printer {}

  static final class OneRemoved extends Laser implements Colour {}

  static final class TwiceRemoved extends Laser implements Photo {}

  abstract static class Machine implements Photo {}

  /** Nothing in its file but its method's name says what it is. */
  static final class Own extends Machine {
    @Override
    public String print(String name) {
      return Runs.noteAndFail(name);
    }
  }

  private Latecomers() {}

  /** Loads one of the nested types by name, so that the verifier loads none before it. */
  public static Class<?> load(String simpleName) throws ClassNotFoundException {
    return Class.forName(Latecomers.class.getName() + "$" + simpleName);
  }

  public static String print(String simpleName) throws ReflectiveOperationException {
    return ((Printer) load(simpleName).getDeclaredConstructor().newInstance()).print(simpleName);
  }
}
