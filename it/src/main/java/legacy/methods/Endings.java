package legacy.methods;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Methods that end in different ways. Each notes its runs under its own name. */
public final class Endings {
  /** A business answer. */
  public static final class OutOfStockException extends Exception {
    private static final long serialVersionUID = 1;
  }

  /** A result that carries its own verdict. */
  public static final class Receipt {
    private final boolean success;

    Receipt(boolean success) {
      this.success = success;
    }

    public boolean isSuccess() {
      return success;
    }

    @Override
    public String toString() {
      return success ? "paid" : "unpaid";
    }
  }

  private Endings() {}

  public static void declaresIo() throws IOException {
    Runs.note("declaresIo");
    throw new IOException("disk");
  }

  public static void declaresSql() throws SQLException {
    Runs.note("declaresSql");
    throw new SQLException("link", "08S01");
  }

  public static void declaresOther() throws OutOfStockException {
    Runs.noteAndFail("declaresOther");
  }

  public static void wrapsIo() throws ExecutionException {
    Runs.note("wrapsIo");
    throw new ExecutionException(new IOException("disk"));
  }

  public static void outOfStock() throws OutOfStockException {
    Runs.note("outOfStock");
    throw new OutOfStockException();
  }

  public static void badArgument() {
    Runs.note("badArgument");
    throw new IllegalArgumentException();
  }

  public static void wrapsConstraintViolation() {
    Runs.note("wrapsConstraintViolation");
    throw new IllegalStateException(new SQLException("duplicate", "23505"));
  }

  public static void ignored() {
    Runs.note("ignored");
    throw new IllegalStateException(new NumberFormatException());
  }

  public static @Nullable String returnsNull() {
    Runs.note("returnsNull");
    return null;
  }

  public static boolean returnsFalse() {
    Runs.note("returnsFalse");
    return false;
  }

  public static long returnsMinusOne() {
    Runs.note("returnsMinusOne");
    return -1;
  }

  public static Receipt returnsUnpaid() {
    Runs.note("returnsUnpaid");
    return new Receipt(false);
  }

  public static Receipt returnsPaid() {
    Runs.note("returnsPaid");
    return new Receipt(true);
  }

  /** Fails twice, each time after overwriting its parameters. */
  public static String flaky(String text, long number) {
    text += "!";
    number++;
    if (Runs.note("flaky") < 3) {
      throw new IllegalStateException();
    }
    return text + number;
  }

  public static void upload(String text) {
    readsStream(new ByteArrayInputStream(text.getBytes(UTF_8)));
  }

  static void readsStream(InputStream content) {
    Runs.note("readsStream");
    throw new IllegalStateException("could not store " + content);
  }

  /** Puts its argument in its exception's message, as much old code does. */
  public static void logIn(String password) {
    Runs.note("logIn");
    throw new IllegalStateException("wrong password " + password);
  }
}
