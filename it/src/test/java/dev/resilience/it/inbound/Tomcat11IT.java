package dev.resilience.it.inbound;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Launch;
import java.io.IOException;

class Tomcat11IT extends ContainerSuite {
  @Override
  void start(Launch launch) throws IOException {
    App app = WebApplication.withTomcat(launch, "tomcat11");
    jvm = app;
    port = WebApplication.inTomcat(app, "jakarta");
  }
}
