package dev.resilience.agent.weave;

import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;
import net.bytebuddy.jar.asm.ClassReader;

/**
 * Names to look for among a class file's constants, which is far quicker than reading its methods.
 * A class that declares a method, or implements it with a lambda, has its name there.
 */
public final class MethodNames {
  private static final int TEXT_TAG = 1;

  private final Set<String> names = new HashSet<>();

  /** Spares making a string of nearly every constant. */
  private final boolean[] sketches = new boolean[1 << 14];

  private boolean all;

  /** Not once classes are being tested. */
  public void add(String name) {
    byte[] text = name.getBytes(StandardCharsets.UTF_8);
    if (text.length == name.length()) {
      names.add(name);
      sketches[sketch(text, 0, text.length)] = true;
    } else {
      all = true; // Beyond ASCII, class files have an encoding of their own.
    }
  }

  /** For a wildcard. */
  public void addAll() {
    all = true;
  }

  public boolean areAll() {
    return all;
  }

  public boolean contains(String name) {
    return all || names.contains(name);
  }

  boolean mayBeIn(ClassReader file, byte[] bytes) {
    if (all) {
      return true;
    }
    for (int i = file.getItemCount() - 1; i > 0; i--) {
      int item = file.getItem(i); // 0 for the second half of a long or a double.
      if (item != 0 && bytes[item - 1] == TEXT_TAG) {
        int length = file.readUnsignedShort(item);
        if (sketches[sketch(bytes, item + 2, length)]
            && names.contains(new String(bytes, item + 2, length, StandardCharsets.ISO_8859_1))) {
          return true;
        }
      }
    }
    return false;
  }

  private static int sketch(byte[] text, int start, int length) {
    return length == 0
        ? 0
        : (length & 15) << 10 | (text[start] & 31) << 5 | (text[start + length - 1] & 31);
  }
}
