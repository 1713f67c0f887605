package dev.resilience.agent.clients.method.fallback;

import dev.resilience.agent.clients.method.objects.ClassFields;
import dev.resilience.agent.clients.method.objects.Parts;
import java.net.URI;
import java.net.URL;
import java.security.Principal;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An argument inside a key. An object that the application refills for its next call stays equal to
 * itself, so this equals another only while its fields still hold what they held. An argument's own
 * {@code equals} may leave out the field that names the user, so the fields must be alike too.
 */
final class ArgumentSnapshot {
  private static final int MAX_DEPTH = 6;

  private final Object value;
  private final int hash;
  private final List<@Nullable Object> content;

  /** Throws an unchecked exception if the fields cannot be read. */
  ArgumentSnapshot(Object value) {
    this.value = value;
    this.hash = value.hashCode(); // This comes first, since it may set a field.
    this.content = contentOf(value);
  }

  /** A hash of what the fields hold now. It runs none of the application's code. */
  static long fingerprint(@Nullable Object root) {
    long sum = 0;
    for (Object part : contentOf(root)) {
      sum = sum * 0x9E3779B97F4A7C15L + Objects.hashCode(part);
    }
    return sum;
  }

  private static List<@Nullable Object> contentOf(@Nullable Object root) {
    List<@Nullable Object> content = Parts.of(root, MAX_DEPTH);
    for (int i = 0; i < content.size(); i++) {
      content.set(i, describe(content.get(i)));
    }
    return content;
  }

  /** A value is described by its text, and any other object by its identity, as an Integer. */
  private static @Nullable Object describe(@Nullable Object part) {
    if (part == null
        || part instanceof Enum
        || part instanceof String
        || part instanceof Boolean
        || part instanceof Character) {
      return part;
    }
    boolean isValue =
        part instanceof Number
            || part instanceof CharSequence
            || part instanceof Date
            || part instanceof UUID
            || part instanceof URI
            || part instanceof URL
            || part instanceof Locale
            || part instanceof Principal
            || part.getClass().getName().startsWith("java.time.");
    return isValue && ClassFields.isJdk(part.getClass())
        ? part.toString()
        : System.identityHashCode(part);
  }

  private boolean isUnchanged() {
    try {
      return value.hashCode() == hash && content.equals(contentOf(value));
    } catch (RuntimeException beingChanged) {
      return false;
    }
  }

  private boolean hasTheValuesOf(ArgumentSnapshot other) {
    if (content.size() != other.content.size()) {
      return false;
    }
    for (int i = 0; i < content.size(); i++) {
      if (!Objects.equals(valueAt(i), other.valueAt(i))) {
        return false;
      }
    }
    return true;
  }

  /** Equal objects differ in identity, so all identities count as one. */
  private @Nullable Object valueAt(int index) {
    Object part = content.get(index);
    return part instanceof Integer ? Integer.class : part;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other == this
        || (other instanceof ArgumentSnapshot
            && hasTheValuesOf((ArgumentSnapshot) other)
            && isUnchanged()
            && ((ArgumentSnapshot) other).isUnchanged()
            && value.equals(((ArgumentSnapshot) other).value));
  }

  @Override
  public int hashCode() {
    int sum = hash;
    for (int i = 0; i < content.size(); i++) {
      sum = 31 * sum + Objects.hashCode(valueAt(i));
    }
    return sum;
  }
}
