package dev.resilience.rules.read;

import dev.resilience.rules.FailedResult;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Secret;
import dev.resilience.rules.kind.Kind;
import dev.resilience.rules.schema.RuleKeys;
import dev.resilience.rules.schema.Setting;
import dev.resilience.rules.schema.Spelling;
import dev.resilience.rules.schema.ValueType;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Prints a rule's merged block, on demand, as dotted keys and values with no secrets. */
final class EffectiveSettings implements Supplier<SortedMap<String, String>> {
  private final Block rule;
  private final Kind<?> kind;

  EffectiveSettings(Block rule, Kind<?> kind) {
    this.rule = rule;
    this.kind = kind;
  }

  @Override
  public SortedMap<String, String> get() {
    SortedMap<String, String> settings = new TreeMap<>();
    add(settings, "", rule);
    settings.remove(RuleKeys.NAME.name);
    settings.remove(RuleKeys.POLICY.name);
    return Collections.unmodifiableSortedMap(settings);
  }

  private void add(Map<String, String> settings, String prefix, Block block) {
    for (Setting<?> setting : block.keys.settings()) {
      Object value = block.find(setting);
      Block.Entry entry = block.entries.get(setting);
      String key = prefix + setting.name;
      if (!kind.accepts(setting)) {
        continue;
      }
      if (block.hasWord(setting)) {
        settings.put(key, String.valueOf(setting.word()));
      } else if (value == null) {
        if (setting.isRemovable() && setting.byDefault() != null) {
          settings.put(key, "false");
        }
      } else if (value instanceof Block) {
        add(settings, key + ".", (Block) value);
      } else if (value instanceof Map) {
        for (Map.Entry<?, ?> header : ((Map<?, ?>) value).entrySet()) {
          settings.put(key + "." + header.getKey(), Secret.elide(header.getValue().toString()));
        }
      } else if (setting.type == ValueType.SECTION) {
        int position = 1;
        for (Object item : (List<?>) value) {
          add(settings, key + "." + position++ + ".", (Block) item);
        }
      } else if (entry != null || !Collections.emptyList().equals(value)) {
        String text = print(setting, value);
        boolean freeText = setting.type == ValueType.CONSTANT || setting.type == ValueType.RESULT;
        boolean secret = setting.isSecret() || (freeText && entry != null && entry.hasPlaceholder);
        settings.put(key, secret && !text.isEmpty() ? Secret.elide(text) : Spelling.oneLine(text));
      }
    }
  }

  private static String print(Setting<?> setting, Object value) {
    if (value instanceof List) {
      List<String> items = new ArrayList<>();
      for (Object item : (List<?>) value) {
        items.add(print(setting, item));
      }
      return items.size() == 1 ? items.get(0) : items.toString();
    }
    if (value instanceof URI) {
      String user = ((URI) value).getRawUserInfo();
      return user == null
          ? value.toString()
          : value.toString().replace(user + "@", Secret.elide(user) + "@");
    }
    if (value instanceof FailedResult) {
      FailedResult result = (FailedResult) value;
      return result.getter == null
          ? constant(result.value)
          : "{" + result.getter + ": " + constant(result.value) + "}";
    }
    if (value instanceof FallbackSettings.Value) {
      FallbackSettings.Value constant = (FallbackSettings.Value) value;
      return constant.empty ? "empty" : constant(constant.text);
    }
    if (value instanceof FallbackSettings.Method) {
      FallbackSettings.Method method = (FallbackSettings.Method) value;
      return method.className == null
          ? method.methodName
          : method.className + "." + method.methodName;
    }
    return setting.print(value);
  }

  private static String constant(@Nullable Object value) {
    return value instanceof String ? "\"" + value + "\"" : String.valueOf(value);
  }
}
