package dev.resilience.agent.clients.method.objects;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists the values that an object holds, by level and in a fixed order. */
public final class Parts extends ObjectWalk {
  private static final int MAX_VALUES = 2000;

  private final List<@Nullable Object> all = new ArrayList<>();

  private Parts() {}

  /** The root comes first. Throws an unchecked exception if the fields cannot be read. */
  public static List<@Nullable Object> of(@Nullable Object root, int levels) {
    Parts parts = new Parts();
    parts.reach(root);
    parts.walk(levels);
    return parts.all;
  }

  @Override
  boolean visit(@Nullable Object value) {
    return all.add(value);
  }

  @Override
  void open(Object object) {
    if (!ClassFields.isJdk(object.getClass()) && ClassFields.of(object.getClass()).isIncomplete) {
      throw new IllegalStateException("the class of a field is missing");
    }
    super.open(object);
  }

  @Override
  boolean isOver() {
    return all.size() >= MAX_VALUES;
  }
}
