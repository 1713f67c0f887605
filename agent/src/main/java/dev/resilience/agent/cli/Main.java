package dev.resilience.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.resilience.rules.read.InvalidRulesException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Runs a command, and turns whatever goes wrong into one message and an exit status. */
@Command(
    name = Main.NAME,
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    synopsisSubcommandLabel = "COMMAND",
    description = "Circuit breakers, bulkheads, retries and timeouts for an unmodified JVM.",
    subcommands = {
      Init.class,
      Check.class,
      AgentCommands.Attach.class,
      AgentCommands.Discover.class,
      AgentCommands.Status.class,
      AgentCommands.Suggest.class,
      AgentCommands.Detach.class,
      ImportRules.class,
      Queue.class,
      CommandLine.HelpCommand.class,
    })
public final class Main {
  static final String NAME = "java -jar resilience-agent.jar";

  private Main() {}

  /** Is called by the launcher. Output is UTF-8 in any locale, since rules files are. */
  public static int run(String[] arguments) {
    return run(arguments, writer(FileDescriptor.out), writer(FileDescriptor.err));
  }

  /** Returns the exit status: 0 for success, 1 for a finding or failure, 2 for wrong usage. */
  public static int run(String[] arguments, PrintWriter out, PrintWriter err) {
    int status =
        new CommandLine(new Main())
            .setOut(out)
            .setErr(err)
            .setExpandAtFiles(false)
            .setParameterExceptionHandler((wrong, all) -> wrongUsage(wrong, err))
            .setExecutionStrategy(parsed -> execute(parsed, out, err))
            .execute(arguments);
    if (out.checkError() && status == ExitCode.OK) {
      err.println("could not write all of the output");
      status = ExitCode.SOFTWARE;
    }
    err.flush();
    return status;
  }

  private static PrintWriter writer(FileDescriptor descriptor) {
    OutputStream stream = new FileOutputStream(descriptor);
    return new PrintWriter(new OutputStreamWriter(stream, UTF_8), true);
  }

  private static int execute(ParseResult parsed, PrintWriter out, PrintWriter err) {
    if (CommandLine.printHelpIfRequested(parsed)) {
      return ExitCode.OK;
    }
    List<CommandLine> commands = parsed.asCommandLineList();
    if (commands.size() == 1) {
      commands.get(0).usage(err);
      return ExitCode.USAGE;
    }
    try {
      commands.get(1).<Subcommand>getCommand().run(out, err);
      return ExitCode.OK;
    } catch (ParameterException wrong) {
      return wrongUsage(wrong, err);
    } catch (Failure | InvalidRulesException failure) {
      err.println(failure.getMessage());
    } catch (IOException problem) {
      err.println(describe(problem));
    } catch (UncheckedIOException problem) {
      err.println(problem.getMessage());
    } catch (OutOfMemoryError full) {
      err.println("out of memory; give java a larger -Xmx");
    } catch (RuntimeException | Error fault) {
      err.println("the command failed through a fault of its own: " + fault);
    }
    return ExitCode.SOFTWARE;
  }

  /** The two commonest exceptions have only the file's name as their message, so this adds why. */
  private static String describe(IOException problem) {
    if (problem instanceof NoSuchFileException) {
      return problem.getMessage() + ": there is no such file or folder";
    }
    if (problem instanceof AccessDeniedException) {
      return problem.getMessage() + ": this user has no permission";
    }
    return problem.getMessage() == null ? problem.toString() : problem.getMessage();
  }

  private static int wrongUsage(ParameterException wrong, PrintWriter err) {
    err.println(wrong.getMessage());
    UnmatchedArgumentException.printSuggestions(wrong, err);
    err.println("See: " + wrong.getCommandLine().getCommandSpec().qualifiedName() + " --help");
    return ExitCode.USAGE;
  }

  /** Reads the jar's manifest. */
  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() throws IOException {
      URL jar = Main.class.getProtectionDomain().getCodeSource().getLocation();
      if (jar.getPath().endsWith("/")) {
        return new String[] {"resilience-agent, not packaged"};
      }
      JarURLConnection connection =
          (JarURLConnection) new URL("jar:" + jar + "!/").openConnection();
      String version =
          connection.getManifest().getMainAttributes().getValue("Implementation-Version");
      return new String[] {"resilience-agent " + version};
    }
  }
}
