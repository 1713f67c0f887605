package dev.resilience.it.programs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import org.junit.jupiter.api.Test;

/** Apache Ivy resolves a module through {@code HttpURLConnection}. */
class IvyIT {
  private static final String RULES =
      "rules: [{name: repository, http: '*', retry: {maxAttempts: 5}, timeout: %s}]";

  @Test
  void aHealthyRepositorySeesTheSameRequestsAndTheSameFileArrives() throws Exception {
    try (Repository first = new Repository();
        Repository second = new Repository();
        Jvm plain = ivy(App.plain(), first);
        Jvm guarded = ivy(App.withRules(RULES.formatted("1m")), second)) {
      assertResolved(plain);
      assertResolved(guarded);
      assertThat(second.requests()).containsExactlyElementsOf(first.requests().toList());
    }
  }

  @Test
  void aBadGatewayFailsItButNotWithTheAgentWhichAlsoEndsAHang() throws Exception {
    try (Repository first = new Repository(Reply.status(502), Reply.hang());
        Repository second = new Repository(Reply.status(502), Reply.hang());
        Jvm plain = ivy(App.plain(), first);
        Jvm guarded = ivy(App.withRules(RULES.formatted("1s")), second)) {
      assertThat(plain.awaitExit()).isOne();
      assertThat(plain.stdout() + plain.log()).contains("SERVER ERROR");
      assertResolved(guarded);
    }
  }

  private static void assertResolved(Jvm ivy) {
    assertThat(ivy.awaitExit()).as("%s%s", ivy.stdout(), ivy).isZero();
    assertThat(ivy.folder().resolve("cache/test.acme/base/ivy-1.xml.original"))
        .hasContent(Repository.POM);
  }

  private static Jvm ivy(Launch launch, Repository repository) {
    repository.server.on("/test/acme/base/1/base-1.jar", Reply.status(404));
    return launch
        .libs("ivy")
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
