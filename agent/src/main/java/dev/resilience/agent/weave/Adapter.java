package dev.resilience.agent.weave;

import org.jspecify.annotations.Nullable;

/** Turns one woven method's entry into a call that the guards understand. */
public interface Adapter {
  /** Makes a site's adapter, at the method's first call. */
  interface Factory {
    Adapter create(Site site) throws ReflectiveOperationException;

    /** Differs between two factories for one method, and stays the same over a reload. */
    default String siteKey() {
      return getClass().getName() + (this instanceof Enum ? this : "");
    }
  }

  /** Leaves every call as it is. */
  Adapter NONE =
      new Adapter() {
        @Override
        public @Nullable ResilienceCall enter(
            @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
          return null;
        }
      };

  /**
   * Null lets the method run as written, and so does throwing, which is logged as a fault.
   *
   * @param arguments null if {@link #wantsArguments} said no
   */
  @Nullable ResilienceCall enter(@Nullable Object receiver, @Nullable Object @Nullable [] arguments)
      throws Throwable;

  default boolean wantsArguments() {
    return true;
  }

  /** False has {@link #wantsArguments} asked once, which spares each call a dispatch. */
  default boolean changesItsWants() {
    return false;
  }
}
