package dev.resilience.rules.schema;

import dev.resilience.rules.StatusSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The JSON Schema (draft 7) that lets an editor complete and check a rules file. */
public final class RulesSchema {
  private static final String DECIMAL = "[0-9_]*\\.?[0-9]+";

  private final Map<String, Object> definitions = new LinkedHashMap<>();
  private final Map<Setting<?>, String> defined = new HashMap<>();

  private RulesSchema() {}

  /** The schema checks each key and value alone. Checks across keys are the reader's. */
  public static String json() {
    RulesSchema schema = new RulesSchema();
    schema.definitions.put("placeholder", text("\\$\\{.+\\}"));
    schema.definitions.put(
        "on", anyOf(object("const", true), text("^(" + words("true", "yes", "on") + ")$")));
    schema.definitions.put(
        "off", anyOf(object("const", false), text("^(" + words("false", "no", "off") + ")$")));
    Map<String, Object> root =
        object(
            "$schema",
            "http://json-schema.org/draft-07/schema#",
            "title",
            "resilience-agent rules");
    root.putAll(schema.section("", FileKeys.KEYS));
    root.put("definitions", schema.definitions);
    return Json.write(root);
  }

  private Map<String, Object> section(String path, Section section) {
    Map<String, Object> canonical = new LinkedHashMap<>();
    Map<String, Object> anySpelling = object("^<<$", true);
    for (Setting<?> setting : section.settings()) {
      Object reference = define(path, setting);
      canonical.put(setting.name, reference);
      // The usual spelling is left out, or a validator would check each value twice at each level.
      anySpelling.put("^(?!" + setting.name + "$)" + words(setting.name) + "$", reference);
    }
    for (String name : section.foreign()) {
      anySpelling.put(
          "^" + words(name) + "$",
          object("description", "A Resilience4j key that has no effect here."));
    }
    Map<String, Object> schema =
        object(
            "type",
            "object",
            "properties",
            canonical,
            "patternProperties",
            anySpelling,
            "additionalProperties",
            false);
    List<Object> required = new ArrayList<>();
    for (Setting<?> setting : section.required()) {
      Object absent =
          object("propertyNames", object("not", text("^(<<|" + words(setting.name) + ")$")));
      required.add(anyOf(object("required", Arrays.asList(setting.name)), object("not", absent)));
    }
    if (!required.isEmpty()) {
      schema.put("allOf", required);
    }
    return schema;
  }

  private Object define(String path, Setting<?> setting) {
    String name = defined.get(setting);
    if (name == null) {
      name = path + setting.name;
      defined.put(setting, name);
      Map<String, Object> schema = object("description", setting.meaning);
      Object byDefault = setting.byDefault();
      if (byDefault != null && setting.shape == Setting.Shape.ONE) {
        schema.put(
            "default",
            byDefault instanceof Boolean || byDefault instanceof Integer
                ? byDefault
                : setting.print(byDefault));
      }
      schema.put("anyOf", forms(name + ".", setting));
      definitions.put(name, schema);
    }
    return reference(name);
  }

  private List<Object> forms(String path, Setting<?> setting) {
    Object one =
        setting.type == ValueType.SECTION
            ? sectionForms(path, setting)
            : anyOf(value(setting), reference("placeholder"));
    List<Object> forms = new ArrayList<>();
    if (setting.shape == Setting.Shape.MAP) {
      forms.add(
          object("type", "object", "additionalProperties", anyOf(one, object("type", "null"))));
    } else {
      forms.add(one);
    }
    if (setting.shape == Setting.Shape.LIST) {
      forms.add(object("type", "array", "items", one, "maxItems", setting.maxEntries()));
    }
    String word = setting.word();
    if (word != null) {
      forms.add(text("^(" + words(word) + ")$"));
    }
    if (setting.isRemovable()) {
      forms.add(reference("off"));
      forms.add(reference("placeholder"));
    }
    if (setting.shape == Setting.Shape.MAP) {
      forms.add(object("type", "null"));
    }
    return forms;
  }

  private Object sectionForms(String path, Setting<?> setting) {
    Map<String, Object> keys = section(path, setting.keys());
    if (setting == PolicyKeys.FALLBACK) {
      keys.put("minProperties", 1);
      keys.put("maxProperties", 1);
      return anyOf(keys, text("^(" + words("lastGood", "response") + ")$"));
    }
    Setting<?> shorthand = setting.keys().shorthand();
    if (shorthand != null) {
      return anyOf(keys, define(path, shorthand));
    }
    return setting.keys().required().isEmpty()
        ? anyOf(keys, object("type", "null"), reference("on"))
        : keys;
  }

  private static Object value(Setting<?> setting) {
    Object constant = object("type", Arrays.asList("string", "number", "boolean", "null"));
    switch (setting.type) {
      case BOOLEAN:
        return anyOf(reference("on"), reference("off"));
      case COUNT:
        return anyOf(number("integer", setting), text("^[0-9_]+$"));
      case NUMBER:
        return anyOf(number("number", setting), text("^" + DECIMAL + "$"));
      case PERCENT:
        return anyOf(number("number", setting), text("^" + DECIMAL + " *%?$"));
      case DURATION:
        return anyOf(
            object("const", 0), text("^(0|[Pp][0-9A-Za-z.]+|(" + DECIMAL + " *[A-Za-z]+ *)+)$"));
      case SIZE:
        return text("^" + DECIMAL + " *([KMGTkmgt][Ii]?)?[Bb]$");
      case CHOICE:
        List<String> names = new ArrayList<>();
        for (Object choice : setting.choices()) {
          names.add(setting.print(choice));
        }
        Object spelt =
            anyOf(object("enum", names), text("^(" + words(names.toArray(new String[0])) + ")$"));
        // A YAML 1.1 editor reads the word off as false.
        return names.contains("off") ? anyOf(spelt, object("const", false)) : spelt;
      case STATUS:
        return anyOf(
            object("type", "integer", "minimum", 100, "maximum", 599),
            text("^([1-5][0-9xX]+|[, -]|" + grpcCodes() + ")+$"));
      case ANSWER:
        return anyOf(
            object("type", "integer", "minimum", 200, "maximum", 599),
            text("^([2-5][0-9][0-9]|" + grpcCodes() + ")$"));
      case CONSTANT:
        return constant;
      case RESULT:
        return anyOf(
            constant,
            object(
                "type",
                "object",
                "minProperties",
                1,
                "maxProperties",
                1,
                "additionalProperties",
                constant));
      case NAME:
      case TEXT:
        return object("type", Arrays.asList("string", "number", "boolean"));
      default:
        return object("type", "string");
    }
  }

  private static String grpcCodes() {
    String codes = String.join("|", StatusSet.GRPC_CODES);
    return codes + "|" + codes.toLowerCase(Locale.ROOT);
  }

  /** A regular expression for any of the words, in any letter case and key style. */
  private static String words(String... words) {
    StringBuilder regex = new StringBuilder();
    for (String word : words) {
      regex.append(regex.length() == 0 ? "" : "|");
      for (int i = 0; i < word.length(); i++) {
        char c = word.charAt(i);
        if (c != '_') {
          regex
              .append(i > 0 && Character.isUpperCase(c) ? "[-_]?[" : "[")
              .append(Character.toUpperCase(c))
              .append(Character.toLowerCase(c))
              .append(']');
        }
      }
    }
    return regex.toString();
  }

  private static Object number(String type, Setting<?> setting) {
    return object("type", type, "minimum", setting.min(), "maximum", setting.max());
  }

  private static Object text(String regex) {
    return object("type", "string", "pattern", regex);
  }

  private static Object reference(String name) {
    return object("$ref", "#/definitions/" + name);
  }

  private static Object anyOf(Object... forms) {
    return object("anyOf", Arrays.asList(forms));
  }

  private static Map<String, Object> object(Object... keysAndValues) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      object.put((String) keysAndValues[i], keysAndValues[i + 1]);
    }
    return object;
  }
}
