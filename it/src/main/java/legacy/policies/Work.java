package legacy.policies;

import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Methods that do as their key says, each for a rule of its own. */
public final class Work {
  private Work() {}

  public static String limited(String key) {
    return Script.act(key);
  }

  public static String paced(String key) {
    return Script.act(key);
  }

  public static String quotaOne(String key) {
    return Script.act(key);
  }

  public static String quotaTwo(String key) {
    return Script.act(key);
  }

  public static String outer(String key) {
    return inner(key);
  }

  public static String inner(String key) {
    return Script.act(key);
  }

  public static String isolated(String key) {
    return Script.act(key);
  }

  public static String isolatedAndRetried(String key) {
    return Script.act(key);
  }

  public static synchronized String locked() {
    return Thread.currentThread().getName();
  }

  public static String probed(String key) {
    return Script.act(key);
  }

  public static String opened(String key) {
    return Script.act(key);
  }

  public static String kept(String key) {
    return Script.act(key);
  }

  /** What {@link #context} sees when this user calls it; null for none. */
  public static String contextOf(@Nullable String user) throws ReflectiveOperationException {
    if (user != null) {
      MDC.put("user", user);
      log4j().getMethod("put", String.class, String.class).invoke(null, "user", user);
      Thread.currentThread()
          .setContextClassLoader(
              new ClassLoader(Work.class.getClassLoader()) {
                @Override
                public String toString() {
                  return "loader-of-" + user;
                }
              });
    }
    return context();
  }

  static String context() throws ReflectiveOperationException {
    Thread thread = Thread.currentThread();
    Object second = log4j().getMethod("get", String.class).invoke(null, "user");
    return thread.getName()
        + " "
        + MDC.get("user")
        + " "
        + second
        + " "
        + thread.getContextClassLoader();
  }

  private static Class<?> log4j() throws ClassNotFoundException {
    return Class.forName("org.apache.logging.log4j.ThreadContext");
  }
}
