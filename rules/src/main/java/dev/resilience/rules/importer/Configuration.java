package dev.resilience.rules.importer;

import dev.resilience.rules.schema.Spelling;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The properties in force, in rising order of precedence, and their {@code ${...}} references. */
final class Configuration {
  private static final int MOST_KEYS = 10_000;
  private static final int MOST_REFERENCES = 100;
  private static final int LONGEST_VALUE = 100_000;
  private static final Pattern MAVEN_TOKEN = Pattern.compile("@[\\w.-]+@");

  private final List<Property> properties = new ArrayList<>();
  private final Map<String, Property> byKey = new HashMap<>();
  private final Notes notes;
  private long allowance = 20_000_000;
  private int references;

  Configuration(Notes notes) {
    this.notes = notes;
  }

  void add(List<Property> document) {
    for (Property property : document) {
      properties.add(property);
      byKey.put(Spelling.normal(property.key), property);
    }
  }

  @Nullable Property find(String key) {
    return byKey.get(Spelling.normal(key));
  }

  /** The items of a list, with references filled in; none if it is not set. */
  List<String> items(String key) throws ImportException {
    Property written = find(key);
    Property filled = written == null ? null : fill(written);
    return filled == null ? Collections.emptyList() : filled.items();
  }

  /** The properties below a first part, with references filled in. */
  List<Property> under(String root) throws ImportException {
    List<Property> found = new ArrayList<>();
    for (Property property : properties) {
      Property filled = property.isUnder(root) ? fill(property) : null;
      if (filled != null) {
        found.add(filled);
      }
      if (found.size() > MOST_KEYS) {
        throw new ImportException(property.place, "there are more than 10,000 " + root + " keys");
      }
    }
    return found;
  }

  /**
   * Fills in a property's references. Returns null, with a note, if only the application knows one.
   */
  @Nullable Property fill(Property property) throws ImportException {
    references = 0;
    String value = fill(property.value, property);
    return value == null ? null : new Property(property.key, value, property.place);
  }

  private @Nullable String fill(String text, Property owner) throws ImportException {
    if (MAVEN_TOKEN.matcher(text).matches()) {
      return valueOf(text.substring(1, text.length() - 1), owner);
    }
    StringBuilder filled = new StringBuilder();
    int from = 0;
    for (int start = text.indexOf("${"); start >= 0; start = text.indexOf("${", from)) {
      int end = closingBrace(text, start + 2);
      if (end < 0) {
        break;
      }
      String value = valueOf(text.substring(start + 2, end), owner);
      if (value == null) {
        return null;
      }
      filled.append(text, from, start).append(value);
      allowance -= value.length() + 20;
      if (filled.length() > LONGEST_VALUE || allowance < 0) {
        throw owner.expected("shorter: its ${...} references fill in too much text");
      }
      from = end + 1;
    }
    return filled.append(text, from, text.length()).toString();
  }

  private @Nullable String valueOf(String reference, Property owner) throws ImportException {
    if (++references > MOST_REFERENCES) {
      throw owner.expected(
          "a value with at most "
              + MOST_REFERENCES
              + " ${...} references; do they lead in a circle?");
    }
    int colon = reference.indexOf(':');
    String name = colon < 0 ? reference : reference.substring(0, colon);
    Property known = find(name);
    if (known != null) {
      return fill(known.value, owner);
    }
    notes.add(
        owner
            + " reads "
            + Notes.quote(name)
            + ", which these files do not set, so "
            + (colon < 0 ? "the key was left out." : "the default after its colon was taken."));
    return colon < 0 ? null : fill(reference.substring(colon + 1), owner);
  }

  private static int closingBrace(String text, int from) {
    int open = 1;
    for (int i = from; i < text.length(); i++) {
      open += text.charAt(i) == '{' ? 1 : text.charAt(i) == '}' ? -1 : 0;
      if (open == 0) {
        return i;
      }
    }
    return -1;
  }
}
