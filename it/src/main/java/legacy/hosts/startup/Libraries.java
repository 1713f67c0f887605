package legacy.hosts.startup;

import java.io.File;
import java.lang.reflect.AccessibleObject;

/** Tells where classes come from. */
public final class Libraries {
  private Libraries() {}

  /** Initialises the class, and names its jar. */
  public static String jarOf(String className) throws ClassNotFoundException {
    return new File(
            Class.forName(className).getProtectionDomain().getCodeSource().getLocation().getPath())
        .getName();
  }

  public static Object parseYaml(String text) throws ReflectiveOperationException {
    Class<?> yaml = Class.forName("org.yaml.snakeyaml.Yaml");
    return yaml.getMethod("load", String.class).invoke(yaml.getConstructor().newInstance(), text);
  }

  public static String loaderOf(String className) throws ClassNotFoundException {
    return Class.forName(className).getClassLoader().getClass().getName();
  }

  /** Needs Java 9. */
  public static String moduleOf(String className) throws ReflectiveOperationException {
    return Class.class.getMethod("getModule").invoke(Class.forName(className)).toString();
  }

  /** Throws unless the package of the class is open to the application. */
  public static void breakInto(String className) throws ClassNotFoundException {
    AccessibleObject.setAccessible(Class.forName(className).getDeclaredMethods(), true);
  }
}
