package dev.resilience.rules.importer;

import dev.resilience.rules.schema.Spelling;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Java's properties format, with Spring's {@code #---} between documents and indexed lists. */
final class PropertiesSource {
  private static final Pattern INDEX = Pattern.compile("\\[([0-9]{1,9})\\]$");

  private PropertiesSource() {}

  static List<List<Property>> read(String name, String text) throws ImportException {
    List<List<Property>> documents = new ArrayList<>();
    List<Property> document = new ArrayList<>();
    String[] lines = text.split("\r\n|\r|\n", -1);
    int next = 0;
    while (next < lines.length) {
      String line = lines[next++].trim();
      if (line.equals("#---") || line.equals("!---")) {
        documents.add(joinLists(document));
        document = new ArrayList<>();
      } else if (!line.isEmpty() && !line.startsWith("#") && !line.startsWith("!")) {
        String place = name + ":" + next;
        StringBuilder whole = new StringBuilder(line);
        while (continues(line) && next < lines.length) {
          line = lines[next++].trim();
          whole.append('\n').append(line);
        }
        parse(whole.toString(), place, document);
      }
    }
    documents.add(joinLists(document));
    return documents;
  }

  private static boolean continues(String line) {
    int start = line.length();
    while (start > 0 && line.charAt(start - 1) == '\\') {
      start--;
    }
    return (line.length() - start) % 2 == 1;
  }

  private static void parse(String line, String place, List<Property> document)
      throws ImportException {
    Properties parsed = new Properties();
    try {
      parsed.load(new StringReader(line));
    } catch (IOException | IllegalArgumentException e) {
      throw new ImportException(
          place,
          "a backslash and u need four hex digits after them; write two backslashes for one");
    }
    parsed.forEach(
        (key, value) -> document.add(new Property(key.toString(), value.toString(), place)));
  }

  private static List<Property> joinLists(List<Property> document) {
    List<Property> joined = new ArrayList<>();
    Map<String, TreeMap<Integer, Property>> lists = new LinkedHashMap<>();
    for (Property property : document) {
      Matcher index = INDEX.matcher(property.key);
      if (index.find()) {
        String key = property.key.substring(0, index.start());
        lists
            .computeIfAbsent(Spelling.normal(key), unused -> new TreeMap<>())
            .put(
                Integer.valueOf(index.group(1)), new Property(key, property.value, property.place));
      } else {
        joined.add(property);
      }
    }
    for (Map<Integer, Property> items : lists.values()) {
      Property first = items.values().iterator().next();
      joined.add(
          new Property(
              first.key,
              items.values().stream().map(item -> item.value).collect(Collectors.joining(",")),
              first.place));
    }
    return joined;
  }
}
