package dev.resilience.agent.weave;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;

/**
 * Texts to look for among a class file's constants, in one pass that allocates nothing. Each text
 * has marks, which are bits that say who is looking for it.
 *
 * <p>The filter keeps only hashes, so its size is fixed, and it may find a text that it was not
 * given. A dot, a slash and a dollar sign count as the same character.
 */
final class ConstantFilter {
  static final int MARKS = 31;
  static final int ALL_MARKS = Integer.MAX_VALUE;

  /** The one bit that is no mark. {@link #search} sets it for a class that lists an interface. */
  static final int HAS_INTERFACES = Integer.MIN_VALUE;

  private static final int TEXT_TAG = 1;
  private static final int TWO_SLOTS = 9;
  private static final int TABLE_SIZE = 1 << 15;

  /** The bytes of a constant that is no text, by its tag. 0 for a tag that Java 25 lacks. */
  private static final int[] SIZES = {
    0, 0, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3
  };

  /** Maps each byte to itself, but the separators of a class's name to a slash. */
  static final byte[] FOLDED = new byte[256];

  static {
    for (int i = 0; i < FOLDED.length; i++) {
      FOLDED[i] = (byte) (i == '.' || i == '$' ? '/' : i);
    }
  }

  /** A sketch is made of a text's length and three bytes. It spares hashing nearly every text. */
  private final boolean[] sketches = new boolean[TABLE_SIZE];

  private final int[] marksByHash = new int[TABLE_SIZE];

  /** Returns whether that makes a difference. */
  synchronized boolean add(String constant, int marks) {
    byte[] text = inClassFileEncoding(constant);
    int sketch = sketch(text, 0, text.length);
    int hash = hash(text, 0, text.length);
    boolean known = sketches[sketch] && (marksByHash[hash] & marks) == marks;
    sketches[sketch] = true;
    marksByHash[hash] |= marks;
    return !known;
  }

  /** Returns the marks of the texts that the file may hold, and all marks if it is unreadable. */
  int search(byte[] file) {
    int found = 0;
    int at = 10;
    try {
      for (int left = (file[8] & 0xFF) << 8 | (file[9] & 0xFF); left > 1; left--) {
        if (file[at] == TEXT_TAG) {
          int length = (file[at + 1] & 0xFF) << 8 | (file[at + 2] & 0xFF);
          at += 3;
          if (length > 0 && sketches[sketch(file, at, length)]) {
            found |= marksByHash[hash(file, at, length)];
          }
          at += length;
        } else {
          int size = SIZES[file[at]];
          if (size == 0) {
            return ALL_MARKS;
          }
          left -= size / TWO_SLOTS;
          at += size;
        }
      }
      // The access flags, the class and its superclass come before the count of interfaces.
      return (file[at + 6] | file[at + 7]) == 0 ? found : found | HAS_INTERFACES;
    } catch (ArrayIndexOutOfBoundsException unreadable) {
      return ALL_MARKS; // A closer look says what is wrong with it.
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

  private static int sketch(byte[] text, int start, int length) {
    int last = FOLDED[text[start + length - 1] & 0xFF];
    int middle = FOLDED[text[start + (length >> 1)] & 0xFF];
    int between = FOLDED[text[start + ((3 * length) >> 2)] & 0xFF];
    return (((length * 37 + last) * 37 + middle) * 37 + between) & (TABLE_SIZE - 1);
  }

  private static int hash(byte[] text, int start, int length) {
    int hash = 0;
    for (int i = start; i < start + length; i++) {
      hash = hash * 31 + FOLDED[text[i] & 0xFF];
    }
    return (hash ^ hash >>> 16) & (TABLE_SIZE - 1);
  }
}
