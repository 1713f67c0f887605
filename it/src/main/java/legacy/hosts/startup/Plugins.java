package legacy.hosts.startup;

import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import org.jspecify.annotations.Nullable;

/** A plug-in loader that loads a class of its own when it is first asked for a resource. */
public final class Plugins extends URLClassLoader {
  private static volatile boolean asked;

  private Plugins() {
    super(new URL[] {Plugins.class.getProtectionDomain().getCodeSource().getLocation()}, null);
  }

  /** Returns whether the loader was asked for a resource while it loaded the plug-in. */
  public static boolean load() throws ClassNotFoundException {
    Class.forName(Plugins.class.getName() + "$Plugin", true, new Plugins());
    return asked;
  }

  public static String audit() {
    return Audit.record();
  }

  /** Makes a lambda of an interface that a rule names. */
  public static String exportWithLambda() {
    Exporter exporter = () -> "exported";
    return exporter.export();
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    Audit.touch();
    return super.getResourceAsStream(name);
  }

  interface Exporter {
    String export();
  }

  static final class Plugin implements Exporter {
    @Override
    public String export() {
      return "exported";
    }
  }

  static final class Audit {
    private Audit() {}

    static void touch() {
      asked = true;
    }

    static String record() {
      return "recorded";
    }
  }
}
