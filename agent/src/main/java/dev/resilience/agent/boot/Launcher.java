package dev.resilience.agent.boot;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URISyntaxException;
import org.jspecify.annotations.Nullable;

/** The jar's entry points. They hand over to classes that the application cannot see. */
public final class Launcher {
  /** It is kept so that a second attach defines no class again. The class's monitor guards it. */
  private static @Nullable ClassLoader loader;

  private Launcher() {}

  public static void premain(@Nullable String options, Instrumentation instrumentation) {
    start("premain", options, instrumentation);
  }

  public static void agentmain(@Nullable String options, Instrumentation instrumentation) {
    start("agentmain", options, instrumentation);
  }

  private static void start(String how, @Nullable String options, Instrumentation instrumentation) {
    try {
      entry("Agent", how, String.class, Instrumentation.class)
          .invoke(null, options, instrumentation);
    } catch (Throwable fault) {
      // Anything thrown from here would abort the JVM.
      Throwable cause = fault instanceof InvocationTargetException ? fault.getCause() : fault;
      System.err.println(
          "ERROR [resilience] agent fault at start; the application is unprotected: " + cause);
    }
  }

  public static void main(String[] arguments)
      throws IOException, ReflectiveOperationException, URISyntaxException {
    Method run = entry("cli.Main", "run", String[].class);
    Thread.currentThread().setContextClassLoader(run.getDeclaringClass().getClassLoader());
    System.exit((Integer) run.invoke(null, (Object) arguments));
  }

  private static synchronized Method entry(String type, String name, Class<?>... parameters)
      throws IOException, ReflectiveOperationException, URISyntaxException {
    if (loader == null) {
      loader =
          new IsolatedLoader(Launcher.class.getProtectionDomain().getCodeSource().getLocation());
    }
    return loader.loadClass("dev.resilience.agent." + type).getMethod(name, parameters);
  }
}
