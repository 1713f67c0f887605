package java.lang;

import org.jspecify.annotations.Nullable;

/**
 * What woven code calls. It is defined in {@code java.lang}, which every loader and module sees,
 * and can never be unloaded or defined twice: so it knows JDK types only, and its delegate is
 * swappable.
 */
public abstract class ResilienceHook {
  private static volatile @Nullable ResilienceHook delegate;
  private static int sites;

  protected ResilienceHook() {}

  /** Null lets every woven method run as if it were not. */
  public static void install(@Nullable ResilienceHook hook) {
    delegate = hook;
  }

  /** A number is never given twice, since running frames keep their old advice. */
  public static synchronized int newSite() {
    return sites++;
  }

  /** Whether {@link #enter} needs the arguments, which cost an array and boxing. */
  public static boolean wantsArguments(int site) {
    ResilienceHook hook = delegate;
    return hook != null && hook.needsArguments(site);
  }

  /** Returns the token that the method exits through, or null if it is to run as written. */
  public static @Nullable ResilienceCall enter(
      int site, @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    ResilienceHook hook = delegate;
    return hook == null ? null : hook.onEnter(site, receiver, arguments);
  }

  protected abstract boolean needsArguments(int site);

  protected abstract @Nullable ResilienceCall onEnter(
      int site, @Nullable Object receiver, @Nullable Object @Nullable [] arguments);
}
