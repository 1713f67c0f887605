package dev.resilience.rules;

import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32;

/** Prints a value so that a change shows and the value does not. */
public final class Secret {
  private Secret() {}

  /** A hash of 24 bits: too few to single out the text that gave it. */
  public static String elide(String text) {
    CRC32 hash = new CRC32();
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    hash.update(bytes, 0, bytes.length);
    return "<hidden " + Long.toHexString(hash.getValue() | 1L << 32).substring(3) + ">";
  }
}
