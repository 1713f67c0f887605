package legacy.startup;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What an application can find out about its JVM. */
public final class Surroundings {
  private Surroundings() {}

  public static boolean seesResource(String name) {
    return ClassLoader.getSystemResource(name) != null;
  }

  public static void loadClass(String name) throws ClassNotFoundException {
    Class.forName(name);
  }

  /** Fails on JDK 17 and later unless java.lang was opened to the application. */
  public static void breakIntoString() throws NoSuchFieldException {
    String.class.getDeclaredField("value").setAccessible(true);
  }

  /** The declared fields, methods and interfaces of a class. */
  public static List<String> members(String className) throws ClassNotFoundException {
    Class<?> type = Class.forName(className);
    return Stream.<Object[]>of(
            type.getDeclaredFields(), type.getDeclaredMethods(), type.getInterfaces())
        .flatMap(Arrays::stream)
        .map(Object::toString)
        .sorted()
        .collect(Collectors.toList());
  }

  public static List<String> nonDaemonThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !thread.isDaemon())
        .map(Thread::getName)
        .collect(Collectors.toList());
  }
}
