package legacy.hosts.containers;

import java.io.File;
import java.util.HashMap;
import java.util.Map;
import org.apache.felix.framework.FrameworkFactory;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.launch.Framework;

/** Apache Felix, whose bundles see only {@code java.*} and what they import. */
public final class Osgi {
  private Osgi() {}

  /** Takes a bundle, its main class, and an argument for that. */
  public static void main(String[] args) throws BundleException, ReflectiveOperationException {
    Map<String, String> settings = new HashMap<>();
    settings.put("felix.bootdelegation.implicit", "false");
    settings.put("felix.service.urlhandlers", "false");
    Framework felix = new FrameworkFactory().newFramework(settings);
    felix.start();
    Bundle bundle = felix.getBundleContext().installBundle(new File(args[0]).toURI().toString());
    bundle.start();
    bundle
        .loadClass(args[1])
        .getMethod("main", String[].class)
        .invoke(null, (Object) new String[] {args[2]});
    felix.stop();
  }
}
