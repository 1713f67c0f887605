package dev.resilience.it.programs;

import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import java.nio.file.Path;

/** Maven validates a project whose parent it has to download. That needs no plugin. */
class MavenIT extends ResolverSuite {
  @Override
  String download() {
    return "local" + Repository.PATH;
  }

  @Override
  String complaint() {
    return "status code: 502";
  }

  /** As bin/mvn starts it. The one settings file stands for the user's and the global one. */
  @Override
  Jvm resolve(Launch launch, Repository repository) {
    Path home = Build.mavenUnderTest();
    return launch
        .file(
            "settings.xml",
            """
            <settings>
              <localRepository>local</localRepository>
              <mirrors><mirror><id>test</id><mirrorOf>*</mirrorOf><url>%s</url></mirror></mirrors>
            </settings>
            """
                .formatted(repository.server.url("")))
        .file(
            "pom.xml",
            """
            <project>
              <modelVersion>4.0.0</modelVersion>
              <parent>
                <groupId>test.acme</groupId><artifactId>base</artifactId><version>1</version>
                <relativePath/>
              </parent>
              <artifactId>shop</artifactId>
            </project>
            """)
        .classPath(home.resolve("boot/*"))
        .flags(
            "-Dclassworlds.conf=" + home.resolve("bin/m2.conf"),
            "-Dmaven.home=" + home,
            "-Dmaven.multiModuleProjectDirectory=.",
            "-Duser.home=.")
        .run(
            "org.codehaus.plexus.classworlds.launcher.Launcher",
            "--batch-mode",
            "--strict-checksums",
            "--settings=settings.xml",
            "--global-settings=settings.xml",
            "validate");
  }
}
