package legacy.limits;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.Security;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.logging.LogManager;

/** Makes settings that the JVM reads only once, as an application does early in its main method. */
public final class OwnSettings {
  private OwnSettings() {}

  /** The application's own logging. */
  public static final class OwnLogManager extends LogManager {}

  /** Waits for a file named go, and prints the settings as the JVM has taken them. */
  public static void main(String[] arguments) throws Exception {
    while (!Files.exists(Paths.get("go"))) {
      Thread.sleep(20);
    }
    System.out.print(make());
  }

  private static List<String> make() throws Exception {
    Path security = Paths.get("own.security");
    Files.write(security, "own.setting=taken".getBytes(StandardCharsets.UTF_8));
    System.setProperty("java.security.properties", security.toString());
    System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "37");
    System.setProperty("java.util.logging.manager", OwnLogManager.class.getName());
    System.setProperty("user.timezone", "Pacific/Chatham");
    return Arrays.asList(
        String.valueOf(Security.getProperty("own.setting")),
        String.valueOf(ForkJoinPool.getCommonPoolParallelism()),
        LogManager.getLogManager().getClass().getSimpleName(),
        ZoneId.systemDefault().getId());
  }
}
