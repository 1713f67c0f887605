package dev.resilience.it.programs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import org.junit.jupiter.api.Test;

/** What the agent does for a program that downloads a POM from a repository. */
abstract class ResolverSuite {
  private static final String RULES =
      "rules: [{name: repository, http: '*', retry: {maxAttempts: 5}, timeout: %s}]";

  abstract Jvm resolve(Launch launch, Repository repository);

  /** Where the program keeps the POM, from its working directory. */
  abstract String download();

  /** What the program prints about a 502. */
  abstract String complaint();

  @Test
  void aHealthyRepositorySeesTheSameRequestsAndTheSameFileArrives() throws Exception {
    try (Repository first = new Repository();
        Repository second = new Repository();
        Jvm plain = resolve(App.plain(), first);
        Jvm guarded = resolve(App.withRules(RULES.formatted("1m")), second)) {
      assertResolved(plain);
      assertResolved(guarded);
      assertThat(second.requests()).containsExactlyElementsOf(first.requests().toList());
    }
  }

  @Test
  void aBadGatewayFailsItButNotWithTheAgentWhichAlsoEndsAHang() throws Exception {
    try (Repository first = new Repository(Reply.status(502), Reply.hang());
        Repository second = new Repository(Reply.status(502), Reply.hang());
        Jvm plain = resolve(App.plain(), first);
        Jvm guarded = resolve(App.withRules(RULES.formatted("2s")), second)) {
      assertThat(plain.awaitExit()).isOne();
      assertThat(plain.stdout() + plain.log()).contains(complaint());
      assertResolved(guarded);
    }
  }

  private void assertResolved(Jvm program) {
    assertThat(program.awaitExit()).as("%s%s", program.stdout(), program).isZero();
    assertThat(program.folder().resolve(download())).hasContent(Repository.POM);
  }
}
