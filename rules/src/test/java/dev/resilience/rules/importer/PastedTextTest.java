package dev.resilience.rules.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.resilience.rules.Samples;
import dev.resilience.rules.read.RulesReader;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The reader and the importer, on text that has been pasted from a web page or another format. */
class PastedTextTest {
  private static final String NO_BREAK = "\u00a0";

  @TempDir Path folder;

  /** The text, once for each of its spaces, with that one replaced. */
  private static List<String> pasted(String text) {
    return IntStream.range(0, text.length())
        .filter(at -> text.charAt(at) == ' ')
        .mapToObj(at -> text.substring(0, at) + NO_BREAK + text.substring(at + 1))
        .toList();
  }

  private static long lineOfTheSpace(String text) {
    return text.substring(0, text.indexOf(NO_BREAK) + 1).lines().count();
  }

  @Test
  void theReaderNamesTheCauseAndItsLineWhereverItStands() {
    String rules =
        """
        rules:\s
          - name : a
            http: [b, c]
            retry: {maxAttempts: 2}
            bulkhead:
              maxConcurrentCalls: 5\s
        """;
    for (String text : pasted(rules)) {
      assertThat(Samples.errors(text))
          .as(text)
          .singleElement()
          .asString()
          .contains(lineOfTheSpace(text) + ":", "no-break space");
    }
  }

  @Test
  void aPropertyThatIsWrittenAsInYamlIsRefusedWithTheCause() {
    Path file = folder.resolve("a.properties");
    String key = "hystrix.threadpool.a.coreSize=";
    assertThatThrownBy(() -> Imports.text(file, key + "\"12\""))
        .hasMessageEndingWith("a whole number; remove the quotes around it");
    assertThatThrownBy(() -> Imports.text(file, key + "12 # threads"))
        .hasMessageEndingWith("a whole number; put the comment on a line of its own");
  }

  @Test
  void theImporterNamesTheCauseAndItsLineWhereverItStands() {
    String source =
        """
        resilience4j :\s
          retry.instances:
            a:
              maxAttempts: 2
            b:
              maxAttempts: 2
              retryExceptions:
                - a.B
        """;
    for (String text : pasted(source)) {
      assertThatThrownBy(() -> Imports.text(folder.resolve("a.yml"), text), "%s", text)
          .hasMessageStartingWith("a.yml:" + lineOfTheSpace(text) + ":")
          .hasMessageContaining("no-break space");
    }
  }

  @Test
  void aMarkdownFenceAndATabAreNamedAsSuch() {
    assertThat(Samples.errors("```yaml\nrules: []\n```\n"))
        .singleElement()
        .asString()
        .contains("1:1", "remove Markdown's ``` lines");
    assertThatThrownBy(() -> Imports.text(folder.resolve("a.yml"), "```\nresilience4j: {}\n```\n"))
        .hasMessageContainingAll("a.yml:1", "remove Markdown's ``` lines");
    assertThatThrownBy(() -> Imports.text(folder.resolve("a.yml"), "resilience4j:\n\tretry: {}\n"))
        .hasMessageContainingAll("a.yml:2", "indent with spaces");
  }

  @Test
  void insideAValueOrACommentItIsJustText() throws Exception {
    String rules =
        """
        # \uD83D\uDE00~note:~this
        rules:
          - name: a~b # so~so
            http: GET a
            fallback:
              - response:
                  body: |
                    Prix~:~5
              - response: {body: "~x:~y"}
        """;
    assertThat(RulesReader.parse(rules.replace("~", NO_BREAK)).rules.get(0).name)
        .isEqualTo("a" + NO_BREAK + "b");
    String source = "greeting: Note:~this\nresilience4j.retry.instances.a.maxAttempts: 7\n";
    assertThat(Imports.text(folder.resolve("a.yml"), source.replace("~", NO_BREAK)))
        .contains("maxAttempts: 7");
  }
}
