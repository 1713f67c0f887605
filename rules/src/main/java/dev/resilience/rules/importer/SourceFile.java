package dev.resilience.rules.importer;

import dev.resilience.rules.read.RulesReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads a YAML or properties file as its documents, each a list of properties. */
final class SourceFile {
  private static final int MOST_BYTES = 1 << 20;
  private static final Pattern ASSIGNMENT =
      Pattern.compile("(?im)^[ \\t]*+(hystrix|resilience4j)\\.[^\\s:=]*+[ \\t]*+=");

  private SourceFile() {}

  static List<List<Property>> read(Path file) throws ImportException {
    byte[] content = content(file);
    String name = String.valueOf(file.getFileName());
    String text = decode(content);
    if (text.indexOf('\0') >= 0) {
      throw new ImportException(
          name,
          "this is not a text file; give a YAML or properties file, in UTF-8 or in UTF-16 with a byte order mark");
    }
    String lower = name.toLowerCase(Locale.ROOT);
    boolean yaml =
        lower.endsWith(".yml")
            || lower.endsWith(".yaml")
            || (!lower.endsWith(".properties") && !ASSIGNMENT.matcher(text).find());
    return yaml ? new YamlSource(name).read(text) : PropertiesSource.read(name, text);
  }

  private static byte[] content(Path file) throws ImportException {
    byte[] content = new byte[MOST_BYTES + 1];
    int size = 0;
    try (InputStream in = Files.newInputStream(file)) {
      for (int count = 0; count >= 0; count = in.read(content, size, content.length - size)) {
        size += count;
        if (size > MOST_BYTES) {
          throw new ImportException(file.toString(), "the file is larger than 1 MB");
        }
      }
    } catch (IOException e) {
      throw new ImportException(file.toString(), RulesReader.whyUnreadable(file, e));
    }
    return Arrays.copyOf(content, size);
  }

  private static String decode(byte[] content) {
    StringBuilder text = new StringBuilder();
    char[] buffer = new char[8192];
    try (Reader reader = new UnicodeReader(new ByteArrayInputStream(content))) {
      for (int count = reader.read(buffer); count >= 0; count = reader.read(buffer)) {
        text.append(buffer, 0, count);
      }
    } catch (IOException notUnicode) {
      // The encoding that Java and Spring give a properties file.
      return new String(content, StandardCharsets.ISO_8859_1);
    }
    return text.toString();
  }
}
