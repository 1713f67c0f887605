package dev.resilience.agent.cli;

import dev.resilience.rules.importer.Application;
import dev.resilience.rules.importer.Import;
import dev.resilience.rules.importer.ImportException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description =
        "Prints rules for a Resilience4j application.yml or .properties, or for Hystrix properties.")
final class ImportRules implements Subcommand {
  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "The configuration. A later file beats an earlier one.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      split = ",",
      description = "The active Spring profiles, in place of spring.profiles.active.")
  private List<String> profiles = new ArrayList<>();

  @Option(
      names = {"--classpath", "--class-path", "-cp"},
      paramLabel = "PATH",
      description =
          "The application's jars, folders, WARs or Spring Boot jars. Fills in the methods from their annotations.")
  private @Nullable String classPath;

  @Override
  public void run(PrintWriter out, PrintWriter err) throws Failure, IOException {
    profiles.replaceAll(String::trim);
    try (ClassPath classes = classPath == null ? null : ClassPath.open(classPath, err)) {
      Application application =
          classes == null ? Application.UNKNOWN : new AnnotatedClasses(classes).application();
      Import result = Import.of(files, profiles, application);
      out.print(result.text);
      out.flush();
      err.println(result.summary);
    } catch (ImportException problem) {
      throw new Failure(String.valueOf(problem.getMessage()));
    }
  }
}
