package dev.resilience.agent.cli;

import dev.resilience.agent.protocols.http.queue.Entry;
import dev.resilience.agent.protocols.http.queue.RequestFormat;
import dev.resilience.agent.protocols.http.queue.Store;
import dev.resilience.agent.protocols.http.queue.StoredRequest;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "queue",
    description = "Lists the requests that wait in a queue's directory, and those set aside.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Queue implements Subcommand {
  private static final String ROW = "%-8s %-11s %-21s %-16s %s%n";

  @Parameters(paramLabel = "DIRECTORY", description = "The directory of a queue fallback.")
  private Path directory;

  @Option(
      names = "--replay",
      description = "Puts all that are set aside back in line, also those that may have arrived.")
  private boolean replay;

  @Override
  public void run(PrintWriter out, PrintWriter err) throws Failure, IOException {
    if (!Files.readAttributes(directory, BasicFileAttributes.class).isDirectory()) {
      throw new Failure(directory + " is not a directory");
    }
    if (!Files.isReadable(directory) || !Files.isExecutable(directory)) {
      throw new Failure(directory + ": this user has no permission; run as the application's user");
    }
    Store store = new Store(directory);
    if (replay) {
      out.println(store.replay() + " put back in line");
      return;
    }
    List<Entry> entries = store.entries();
    if (!entries.isEmpty()) {
      out.printf(ROW, "NUMBER", "STATE", "SINCE", "RULE", "REQUEST");
    }
    for (Entry entry : entries) {
      print(entry, out);
    }
    long aside = entries.stream().filter(entry -> entry.state.isSetAside()).count();
    out.println((entries.size() - aside) + " waiting, " + aside + " set aside");
  }

  private static void print(Entry entry, PrintWriter out) throws IOException {
    String rule = "-";
    String what;
    try {
      StoredRequest request = RequestFormat.read(entry.file);
      rule = request.rule.replaceAll("\\p{C}", "?");
      what = request.method + " " + request.target() + request.path();
    } catch (RequestFormat.UnreadableException e) {
      what = "(" + e.getMessage() + ")";
    } catch (NoSuchFileException meanwhile) {
      what = "(it has just moved on)";
    }
    out.printf(
        ROW,
        entry.number,
        entry.state.word(),
        Instant.ofEpochSecond(entry.sinceMillis / 1000),
        rule,
        what);
  }
}
