package dev.resilience.agent.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One Markdown file of the project. */
record Page(Path file, String text) {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  private static final Pattern FENCED = Pattern.compile("(?ms)^ *```(\\w*)\\n(.*?)^ *```$");

  static Page at(Path file) {
    try {
      return new Page(file.normalize(), Files.readString(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<Page> all() throws IOException {
    try (Stream<Path> top = Files.list(ROOT);
        Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      return Stream.concat(top, docs)
          .filter(file -> file.toString().endsWith(".md"))
          .sorted()
          .map(Page::at)
          .toList();
    }
  }

  /** The first group of each match. */
  static List<String> find(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }

  List<String> blocks(String language) {
    return FENCED
        .matcher(text)
        .results()
        .filter(block -> block.group(1).equals(language))
        .map(block -> block.group(2))
        .toList();
  }

  private String prose() {
    return FENCED.matcher(text).replaceAll("");
  }

  List<String> codeSpans() {
    return find("`([^`]+)`", prose()).stream().map(span -> span.replace('\n', ' ')).toList();
  }

  /** The words after each mention of a program, up to a pipe, a redirection or a comment. */
  List<List<String>> commands(String program) {
    Stream<String> lines = text.replace("\\\n", " ").lines().filter(line -> !line.contains("`"));
    return Stream.concat(lines, codeSpans().stream())
        .flatMap(line -> find("(?:^ *|\\$ |&& )" + program + " (.+?)(?= +[>|#&]|$)", line).stream())
        .map(Page::words)
        .toList();
  }

  private static List<String> words(String command) {
    return Pattern.compile("(?:[^ '\"]|'[^']*'|\"[^\"]*\")+")
        .matcher(command)
        .results()
        .map(MatchResult::group)
        .map(word -> word.replaceAll("['\"]", ""))
        .toList();
  }

  /** Of links and images, without those to other sites. */
  List<String> targets() {
    return find("]\\((?!https?:)([^)]+)\\)", prose().replaceAll("`[^`]+`", ""));
  }

  /** As GitHub makes them from the headings. */
  List<String> anchors() {
    return find("(?m)^#+ (.+)$", prose()).stream()
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  @Override
  public String toString() {
    return ROOT.relativize(file).toString();
  }
}
