package legacy.results;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.concurrent.atomic.AtomicInteger;

/** Implements interfaces with lambdas and method references. */
public final class Lambdas {
  private static final AtomicInteger runs = new AtomicInteger();
  private static final Quotes CONSTANT = (id, rate) -> fail();
  private static final Late EARLY = late();

  private final Quotes field = this::bound;

  private Lambdas() {}

  interface Quotes {
    String quote(long id, double rate) throws IOException;

    default String spare(long id, double rate, IOException why) {
      return "spare for " + id + " at " + rate;
    }
  }

  interface Source<T> {
    T read(T key) throws IOException;
  }

  interface Texts extends Source<String> {
    @Override
    String read(String key) throws IOException;
  }

  interface Late {
    String name();
  }

  private static String fail() throws IOException {
    runs.incrementAndGet();
    throw new IOException("down");
  }

  private String bound(long id, double rate) throws IOException {
    return fail() + id + rate;
  }

  private static Quotes made(String how) {
    switch (how) {
      case "constant":
        return CONSTANT;
      case "capturing":
        return (id, rate) -> how + fail();
      case "reference":
        return new Lambdas().field;
      default:
        return (Quotes & Serializable) (id, rate) -> fail();
    }
  }

  /** Returns the answer, and how often the lambda ran. */
  public static String quote(String how) throws IOException, ClassNotFoundException {
    runs.set(0);
    Quotes quotes = made(how);
    if (quotes instanceof Serializable) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      new ObjectOutputStream(bytes).writeObject(quotes);
      quotes =
          (Quotes)
              new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }
    return quotes.quote(7, 0.5) + " after " + runs;
  }

  public static String read(boolean throughSupertype) throws IOException {
    runs.set(0);
    Texts texts = key -> fail();
    Source<String> source = texts;
    return (throughSupertype ? source.read("key") : texts.read("key")) + " after " + runs;
  }

  private static Quotes stateless() {
    return (id, rate) -> "";
  }

  public static boolean isOneObject() {
    Object first = stateless();
    return first == stateless();
  }

  /** Reads a method reference as query builders and mappers do. */
  public static String referredMethod() throws ReflectiveOperationException {
    Quotes quotes = (Quotes & Serializable) new Lambdas()::bound;
    Method writeReplace = quotes.getClass().getDeclaredMethod("writeReplace");
    writeReplace.setAccessible(true);
    return ((SerializedLambda) writeReplace.invoke(quotes)).getImplMethodName();
  }

  private static Late late() {
    return () -> "own";
  }

  /** Calls a lambda that was made as this class loaded, and a new one. */
  public static String oldAndNew() {
    return EARLY.name() + " " + late().name();
  }
}
