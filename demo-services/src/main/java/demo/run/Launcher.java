package demo.run;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** How a service's JVM is started. */
public interface Launcher {
  /** The command up to and including the main class; the service's arguments follow it. */
  List<String> command(Class<?> service);

  static Launcher plain() {
    return withFlags();
  }

  static Launcher withAgent(Path jar, Path rules) {
    return withFlags("-javaagent:" + jar + "=" + rules);
  }

  /** This JVM's own java and class path, set for a quick start on a small machine. */
  static Launcher withFlags(String... flags) {
    return service -> {
      List<String> command = new ArrayList<>();
      command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
      command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx128m"));
      command.addAll(List.of(flags));
      command.addAll(List.of("-cp", System.getProperty("java.class.path"), service.getName()));
      return command;
    };
  }
}
