package dev.resilience.rules.write;

import dev.resilience.rules.schema.Setting;
import dev.resilience.rules.schema.Spelling;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part of a rules file that can be changed and printed, with comments. Keys and scalars are given
 * as YAML, already quoted where they need it. SnakeYAML's emitter cannot do this job, because it
 * puts a list item's comment below a lone dash and drops the empty line between items.
 */
public final class YamlTree {
  public final List<YamlTree> entries = new ArrayList<>();
  public final List<YamlTree> items = new ArrayList<>();

  /** These lines are printed above the key or the dash. Each is a comment or empty. */
  public final List<String> linesAbove = new ArrayList<>();

  /** The key is empty for a list's item and for the whole file. */
  public final String key;

  /** The scalar and its comment are printed only if there are no entries and no items. */
  private String scalar;

  private String comment = "";

  public YamlTree(String key, String scalar) {
    this.key = key;
    this.scalar = scalar;
  }

  public YamlTree copy(String newKey) {
    YamlTree copy = new YamlTree(newKey, scalar);
    copy.comment = comment;
    entries.forEach(entry -> copy.entries.add(entry.copy(entry.key)));
    items.forEach(item -> copy.items.add(item.copy("")));
    return copy;
  }

  /** The form in which all spellings of this entry's key agree. */
  public String normalKey() {
    return Spelling.normal(key.replace("\"", ""));
  }

  /** Finds the entry for a setting, however its key is spelt. */
  public @Nullable YamlTree find(Setting<?> setting) {
    String wanted = Spelling.normal(setting.name);
    return entries.stream().filter(each -> each.normalKey().equals(wanted)).findAny().orElse(null);
  }

  /** Finds or adds the entry for a setting, and gives its key the usual spelling. */
  public YamlTree entry(Setting<?> setting) {
    YamlTree found = find(setting);
    if (found == null) {
      found = new YamlTree(setting.name, "true");
      entries.add(found);
    } else if (!found.key.equals(setting.name)) {
      int position = entries.indexOf(found);
      found = found.copy(setting.name);
      entries.set(position, found);
    }
    return found;
  }

  /** Gives a setting a value. The comment may be empty. */
  public void set(Setting<?> setting, String yaml, String comment) {
    YamlTree entry = entry(setting);
    entry.items.clear();
    entry.scalar = yaml;
    entry.comment = comment;
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    printEntries(text, "", "");
    return text.toString();
  }

  private void printEntries(StringBuilder text, String firstIndent, String indent) {
    for (YamlTree entry : entries) {
      entry.printLinesAbove(text, indent);
      entry.printValue(text.append(firstIndent).append(entry.key).append(':'), indent + "  ");
      firstIndent = indent;
    }
  }

  private void printLinesAbove(StringBuilder text, String indent) {
    for (String line : linesAbove) {
      text.append(line.isEmpty() ? "" : indent + Spelling.oneLine(line)).append('\n');
    }
  }

  /** Prints what follows a key's colon or an item's dash. */
  private void printValue(StringBuilder text, String indent) {
    if (entries.isEmpty() && items.isEmpty()) {
      text.append(scalar.isEmpty() ? "" : " " + scalar);
      text.append(comment.isEmpty() ? "" : "  # " + Spelling.oneLine(comment)).append('\n');
      return;
    }
    printEntries(text.append('\n'), indent, indent);
    for (YamlTree item : items) {
      item.printLinesAbove(text, indent);
      if (item.entries.isEmpty()) {
        item.printValue(text.append(indent).append('-'), indent + "  ");
      } else {
        item.printEntries(text, indent + "- ", indent + "  ");
      }
    }
  }
}
