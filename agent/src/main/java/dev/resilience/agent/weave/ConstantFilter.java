package dev.resilience.agent.weave;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;

/**
 * Texts to look for among a class file's constants, in one pass that allocates nothing. It keeps
 * only hashes, so its size is fixed, and it may find a text that it was not given. A dot, a slash
 * and a dollar sign count as the same character.
 */
final class ConstantFilter {
  /** From {@link #search}. */
  static final int FOUND = -1;

  private static final int TEXT_TAG = 1;
  private static final int TWO_SLOTS = 9;

  /** The bytes of a constant that is no text, by its tag. 0 for a tag that Java 25 lacks. */
  private static final int[] SIZES = {
    0, 0, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3
  };

  /** Spares hashing nearly every constant. */
  private final boolean[] sketches = new boolean[1 << 14];

  private final boolean[] hashes = new boolean[1 << 16];

  /** Returns whether that makes a difference. */
  boolean add(String constant) {
    byte[] text = inClassFileEncoding(constant);
    int sketch = sketch(text, 0, text.length);
    int hash = hash(text, 0, text.length);
    boolean known = sketches[sketch] && hashes[hash];
    sketches[sketch] = true;
    hashes[hash] = true;
    return !known;
  }

  /** {@link #FOUND} if the file may hold one of the texts; else the offset past its constants. */
  int search(byte[] file) {
    int at = 10;
    try {
      for (int left = unsignedShort(file, 8) - 1; left > 0; left--) {
        if (file[at] == TEXT_TAG) {
          int length = unsignedShort(file, at + 1);
          at += 3;
          if (length > 0 && sketches[sketch(file, at, length)] && hashes[hash(file, at, length)]) {
            return FOUND;
          }
          at += length;
        } else {
          int size = SIZES[file[at]];
          if (size == 0) {
            return FOUND;
          }
          left -= size == TWO_SLOTS ? 1 : 0;
          at += size;
        }
      }
      return at;
    } catch (ArrayIndexOutOfBoundsException unreadable) {
      return FOUND; // A closer look says what is wrong with it.
    }
  }

  private static byte[] inClassFileEncoding(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      new DataOutputStream(bytes).writeUTF(text);
    } catch (IOException longerThanAnyConstant) {
      return new byte[1];
    }
    return Arrays.copyOfRange(bytes.toByteArray(), 2, bytes.size());
  }

  static int unsignedShort(byte[] file, int at) {
    return (file[at] & 0xFF) << 8 | (file[at + 1] & 0xFF);
  }

  /** Folds the separators of a class's name into one. */
  static int folded(int character) {
    return character == '.' || character == '$' ? '/' : character;
  }

  private static int sketch(byte[] text, int start, int length) {
    return (length & 15) << 10
        | (folded(text[start]) & 31) << 5
        | (folded(text[start + length - 1]) & 31);
  }

  private static int hash(byte[] text, int start, int length) {
    int hash = 0;
    for (int i = start; i < start + length; i++) {
      hash = hash * 31 + folded(text[i]);
    }
    return (hash ^ hash >>> 16) & 0xFFFF;
  }
}
