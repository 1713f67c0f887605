package dev.resilience.it.programs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Maven validates a project whose parent it has to download. That needs no plugin. */
class MavenIT {
  private static final String RULES =
      "rules: [{name: repository, http: '*', retry: {maxAttempts: 5}, timeout: %s}]";

  @Test
  void aHealthyRepositorySeesTheSameRequestsAndTheSameFileArrives() throws Exception {
    try (Repository first = new Repository();
        Repository second = new Repository();
        Jvm plain = maven(App.plain(), first);
        Jvm guarded = maven(App.withRules(RULES.formatted("1m")), second)) {
      assertBuilt(plain);
      assertBuilt(guarded);
      assertThat(second.requests()).containsExactlyElementsOf(first.requests().toList());
    }
  }

  @Test
  void aBadGatewayBreaksTheBuildButNotWithTheAgentWhichAlsoEndsAHang() throws Exception {
    try (Repository first = new Repository(Reply.status(502), Reply.hang());
        Repository second = new Repository(Reply.status(502), Reply.hang());
        Jvm plain = maven(App.plain(), first);
        Jvm guarded = maven(App.withRules(RULES.formatted("2s")), second)) {
      assertThat(plain.awaitExit()).isOne();
      assertThat(plain.stdout()).contains("status code: 502");
      assertBuilt(guarded);
    }
  }

  private static void assertBuilt(Jvm maven) {
    assertThat(maven.awaitExit()).as("%s%s", maven.stdout(), maven).isZero();
    assertThat(maven.folder().resolve("local" + Repository.PATH)).hasContent(Repository.POM);
  }

  /** As bin/mvn starts it. The one settings file stands for the user's and the global one. */
  private static Jvm maven(Launch launch, Repository repository) {
    Path home = Build.libs("maven").get(0);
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
