package dev.resilience.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import dev.resilience.rules.schema.RulesSchema;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import picocli.CommandLine.Command;

@Command(
    name = "init",
    description =
        "Writes a starter rules.yml, all HTTP and JDBC in shadow mode, and its JSON Schema."
            + " Never overwrites.")
final class Init implements Subcommand {
  @Override
  public void run(PrintWriter out, PrintWriter err) throws Failure, IOException {
    Path rules = Paths.get("rules.yml");
    Path schema = Paths.get("rules.schema.json");
    try (InputStream starter = Init.class.getResourceAsStream("starter.yml")) {
      Files.copy(starter, rules);
    } catch (FileAlreadyExistsException exists) {
      throw new Failure(
          rules.toAbsolutePath() + " is already there; move it away, or run init somewhere else");
    }
    out.println("wrote " + rules + ": all HTTP and JDBC in shadow mode, which changes no call");
    if (Files.exists(schema, NOFOLLOW_LINKS)) {
      out.println("kept " + schema + ", which was already there");
    } else {
      Files.write(schema, RulesSchema.json().getBytes(UTF_8), CREATE_NEW);
      out.println("wrote " + schema + ", for your editor");
    }
    out.println("next: " + Main.NAME + " attach PID " + rules);
    out.println("  or: java -javaagent:resilience-agent.jar=" + rules + " -jar app.jar");
    out.println("then: " + Main.NAME + " discover PID");
  }
}
