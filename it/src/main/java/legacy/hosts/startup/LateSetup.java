package legacy.hosts.startup;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.logging.LogManager;
import javax.management.MBeanServer;
import javax.management.MBeanServerBuilder;
import javax.management.MBeanServerDelegate;
import legacy.hosts.Orders;

/** Installs JDK services from main, as servers do. Each can be chosen only before its first use. */
public final class LateSetup {
  private LateSetup() {}

  public static final class OwnLogManager extends LogManager {}

  public static final class OwnBuilder extends MBeanServerBuilder {
    @Override
    public MBeanServer newMBeanServer(
        String domain, MBeanServer outer, MBeanServerDelegate delegate) {
      return super.newMBeanServer("own", outer, delegate);
    }
  }

  /** Waits for a file named go, so that the agent's threads have had their turn. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Orders.quote();
    while (!Files.exists(Paths.get("go"))) {
      Thread.sleep(10);
    }
    System.setProperty("java.util.logging.manager", OwnLogManager.class.getName());
    System.setProperty("javax.management.builder.initial", OwnBuilder.class.getName());
    System.setProperty("jdk.net.hosts.file", "hosts");
    System.out.println(LogManager.getLogManager().getClass().getSimpleName());
    System.out.println(ManagementFactory.getPlatformMBeanServer().getDefaultDomain());
    System.out.println(InetAddress.getByName("localhost").getHostAddress());
  }
}
