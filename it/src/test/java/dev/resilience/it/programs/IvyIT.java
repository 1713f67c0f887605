package dev.resilience.it.programs;

import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;

/** Apache Ivy resolves a module through {@code HttpURLConnection}. */
class IvyIT extends ResolverSuite {
  @Override
  String download() {
    return "cache/test.acme/base/ivy-1.xml.original";
  }

  @Override
  String complaint() {
    return "SERVER ERROR";
  }

  @Override
  Jvm resolve(Launch launch, Repository repository) {
    repository.server.on("/test/acme/base/1/base-1.jar", Reply.status(404));
    return launch
        .jars("org.apache.ivy:ivy:2.5.3")
        .file(
            "settings.xml",
            """
            <ivysettings>
              <settings defaultResolver="test"/>
              <resolvers><ibiblio name="test" m2compatible="true" root="%s"/></resolvers>
            </ivysettings>
            """
                .formatted(repository.server.url("/")))
        .flags("-Duser.home=.")
        .run(
            "org.apache.ivy.Main -settings settings.xml -cache cache -dependency test.acme base 1 -confs default"
                .split(" "));
  }
}
