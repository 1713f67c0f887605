package legacy.hosts.containers;

import java.io.File;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.apache.catalina.Context;
import org.apache.catalina.Host;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.ContextConfig;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.scan.StandardJarScanner;

/** Tomcat, with one web application at a time. Its request threads outlive each of them. */
public final class Catalina {
  private static final Tomcat tomcat = new Tomcat();
  private static final List<WeakReference<ClassLoader>> loaders = new ArrayList<>();

  private Catalina() {}

  /** Returns the port. */
  public static synchronized int start() throws LifecycleException {
    tomcat.setSilent(true);
    tomcat.setBaseDir(new File("").getAbsolutePath());
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    tomcat.getHost().setAutoDeploy(false);
    tomcat.start();
    return tomcat.getConnector().getLocalPort();
  }

  public static synchronized void deploy(String war) {
    Host host = tomcat.getHost();
    StandardContext context = new StandardContext();
    context.setPath("/shop");
    context.setDocBase(war);
    context.addLifecycleListener(new ContextConfig());
    ((StandardJarScanner) context.getJarScanner()).setScanClassPath(false);
    host.addChild(context);
    loaders.add(new WeakReference<>(context.getLoader().getClassLoader()));
  }

  public static synchronized void undeploy() {
    Context context = (Context) tomcat.getHost().findChild("/shop");
    tomcat.getHost().removeChild(context);
  }

  /** Collects garbage, and counts the web applications' loaders that are left. */
  public static synchronized long liveLoaders() {
    System.gc();
    return loaders.stream().filter(loader -> loader.get() != null).count();
  }
}
