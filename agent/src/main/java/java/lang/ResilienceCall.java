package java.lang;

import org.jspecify.annotations.Nullable;

/** The token that ties a woven method's exit to its entry. Only that method's thread uses it. */
public abstract class ResilienceCall {
  /** From {@link #exit}: return or throw what the body did. */
  public static final Object KEEP = new Object();

  /** From {@link #exit}: run the body again. */
  public static final Object AGAIN = new Object();

  /**
   * From {@link #exit}, after a body that returned: exit once more, as if it had been skipped. That
   * brings the arguments, which a healthy call then need not box.
   */
  public static final Object WITH_ARGUMENTS = new Object();

  /** The body is not to run: {@link #exit} has the answer. */
  public boolean skip;

  /** Replaces the arguments, before each run of the body. */
  public @Nullable Object @Nullable [] replacements;

  /** Whether a primitive result is worth boxing for {@link #exit}. */
  public boolean wantsResult;

  /**
   * Set by woven code as it leaves the body. A field write cannot overflow the stack, so a call
   * whose exit did is still known to be over.
   */
  public boolean left;

  protected ResilienceCall() {}

  /**
   * Takes the body's outcome, and returns {@link #KEEP}, {@link #AGAIN} or the method's result, or
   * throws what the method is to throw.
   *
   * @param arguments the original ones, given only if the body threw or was skipped
   */
  public abstract @Nullable Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable;
}
