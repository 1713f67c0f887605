package legacy.limits;

import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Names a hosts file of its own at the top of its main method. The JVM reads that setting once. */
public final class OwnHosts {
  private OwnHosts() {}

  /** Waits for a file named go, and prints the address of localhost. */
  public static void main(String[] arguments) throws Exception {
    System.setProperty("jdk.net.hosts.file", "hosts");
    while (!Files.exists(Paths.get("go"))) {
      Thread.sleep(20);
    }
    System.out.print(InetAddress.getAllByName("localhost")[0].getHostAddress());
  }
}
