package dev.resilience.it.inbound;

import dev.resilience.it.harness.Launch;
import java.io.IOException;

class JettyIT extends ContainerSuite {
  @Override
  void start(Launch launch) throws IOException {
    String war = WebApplication.write("javax").toString();
    jvm =
        launch
            .jars("org.eclipse.jetty:jetty-runner:9.4.57.v20241219")
            .flags("-Dorg.eclipse.jetty.util.log.class=org.eclipse.jetty.util.log.StdErrLog")
            .tolerating("jetty-runner is deprecated")
            .run(
                "org.eclipse.jetty.runner.Runner",
                "--host",
                "127.0.0.1",
                "--port",
                "0",
                "--path",
                "/shop",
                war);
    port =
        Integer.parseInt(jvm.awaitLog("Started ServerConnector").replaceAll(".*:(\\d+)}.*", "$1"));
  }
}
