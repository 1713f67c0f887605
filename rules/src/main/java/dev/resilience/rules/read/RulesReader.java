package dev.resilience.rules.read;

import dev.resilience.rules.AdminSettings;
import dev.resilience.rules.FleetSettings;
import dev.resilience.rules.LogSettings;
import dev.resilience.rules.OtlpSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.schema.FileKeys;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;

/** Reads and checks a rules file, and reports all of its errors at once. */
public final class RulesReader {
  private RulesReader() {}

  /** Relative paths in the file start from its folder. */
  public static RulesFile read(Path file) throws InvalidRulesException {
    return read(file, content(file, Long.MAX_VALUE), Long.MAX_VALUE);
  }

  /** Takes the file's content, and refuses it if that would need more than so much heap. */
  public static RulesFile read(Path file, byte[] content, long heapBytes)
      throws InvalidRulesException {
    Path name = file.getFileName();
    Path folder = file.toAbsolutePath().getParent();
    return read(
        String.valueOf(name == null ? file : name),
        content,
        folder == null ? file : folder,
        heapBytes);
  }

  /**
   * Reads content that is UTF-8, or UTF-16 with a byte order mark. Problems carry the given name.
   */
  public static RulesFile read(String name, byte[] content, Path baseDirectory)
      throws InvalidRulesException {
    return read(name, content, baseDirectory, Long.MAX_VALUE);
  }

  /** Refuses the content if reading it would take more than so many bytes of heap. */
  public static RulesFile read(String name, byte[] content, Path baseDirectory, long heapBytes)
      throws InvalidRulesException {
    Problems problems = new Problems(name, heapBytes);
    try {
      return read(content, baseDirectory, problems);
    } catch (HeapAllowance.ExceededException tooLarge) {
      throw problems.refusalForLackOfHeap(heapBytes);
    }
  }

  private static RulesFile read(byte[] content, Path baseDirectory, Problems problems)
      throws InvalidRulesException {
    Node root = new YamlDocument(problems).read(content);
    if (!(root instanceof MappingNode)) {
      throw problems.refusal(Place.of(root), "expected 'rules:' with a list of rules under it");
    }
    Block file =
        new SectionReader(problems, baseDirectory)
            .read(FileKeys.KEYS, (MappingNode) root, Place.of(root));
    List<Rule> rules =
        new RuleBuilder(file.namedSections(FileKeys.POLICIES), problems)
            .build(file.sections(FileKeys.RULES));
    FleetSettings fleet = Fleet.of(file, rules, problems);
    if (problems.errorCount() > 0) {
      throw problems.refusal();
    }
    Block log = file.section(FileKeys.LOG);
    Block admin = file.section(FileKeys.ADMIN);
    Block otlp = file.section(FileKeys.OTLP);
    return new RulesFile(
        rules,
        log == null
            ? LogSettings.DEFAULT
            : new LogSettings(
                log.get(FileKeys.LOG_FORMAT),
                log.find(FileKeys.LOG_FILE),
                log.get(FileKeys.LOG_LEVEL)),
        admin == null
            ? null
            : new AdminSettings(
                admin.get(FileKeys.ADMIN_HOST),
                admin.get(FileKeys.ADMIN_PORT),
                admin.get(FileKeys.ADMIN_ALLOWED_HOSTS)),
        otlp == null
            ? null
            : new OtlpSettings(
                otlp.get(FileKeys.OTLP_URL),
                otlp.get(FileKeys.OTLP_STEP),
                otlp.get(FileKeys.OTLP_HEADERS),
                otlp.get(FileKeys.OTLP_RESOURCE_ATTRIBUTES)),
        fleet,
        file.get(FileKeys.FALLBACK_JARS),
        problems.warnings());
  }

  /** Reads text as if it were rules.yml in the working directory. */
  public static RulesFile parse(String yaml) throws InvalidRulesException {
    return read("rules.yml", yaml.getBytes(StandardCharsets.UTF_8), Paths.get("").toAbsolutePath());
  }

  /** The size of the largest file that might be read within so many bytes of heap. */
  public static int largestFile(long heapBytes) {
    return HeapAllowance.largestFile(heapBytes);
  }

  /** The refusal of a file that is larger than {@link #largestFile}. */
  public static InvalidRulesException tooLarge(String name, long heapBytes) {
    return largestFile(heapBytes) == YamlDocument.MOST_BYTES
        ? unreadable(name, YamlDocument.TOO_LARGE)
        : new Problems(name).refusalForLackOfHeap(heapBytes);
  }

  /** Stops just past {@link #largestFile}, so that reading it with the same limit is refused. */
  public static byte[] content(Path file, long heapBytes) throws InvalidRulesException {
    try (InputStream in = Files.newInputStream(file)) {
      ByteArrayOutputStream content = new ByteArrayOutputStream();
      byte[] buffer = new byte[8192];
      for (int count = in.read(buffer);
          count >= 0 && content.size() <= largestFile(heapBytes);
          count = in.read(buffer)) {
        content.write(buffer, 0, count);
      }
      return content.toByteArray();
    } catch (IOException e) {
      throw unreadable(file.toString(), whyUnreadable(file, e));
    }
  }

  /** Gives the reason in plain words, since the commonest exceptions give only the file's name. */
  public static String whyUnreadable(Path file, IOException problem) {
    if (problem instanceof NoSuchFileException) {
      return "there is no such file";
    }
    if (problem instanceof AccessDeniedException) {
      return "this user may not read the file";
    }
    return Files.isDirectory(file)
        ? "this is a folder, not a file"
        : "the file cannot be read: " + problem.getMessage();
  }

  /** The refusal of rules that could not be had at all. */
  public static InvalidRulesException unreadable(String name, String reason) {
    return new Problems(name).refusal(Place.WHOLE_FILE, reason);
  }
}
