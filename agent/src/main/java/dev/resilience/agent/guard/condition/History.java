package dev.resilience.agent.guard.condition;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The latest rows of a table of numbers. Each row is stored as its difference from the next, and
 * the newest as its difference from zeros. So a row of a healthy guard takes about six bytes, and
 * one of an idle guard takes one.
 */
final class History {
  /** A number of 32 bits takes at most this many bytes, at seven bits each. */
  private static final int LONGEST_NUMBER = 5;

  /** Old rows are dropped this many at a time, since finding their start means reading all. */
  private static final int SPARE_ROWS = 12;

  private final int mostRows;
  private final int columns;
  private int rows;

  /** Newest first, each difference is a mask of the columns that differ, then each one's XOR. */
  private byte[] differences = {0};

  History(int mostRows, int columns) {
    this.mostRows = mostRows;
    this.columns = columns;
  }

  void add(int[] row) {
    if (rows == mostRows + SPARE_ROWS) {
      differences = Arrays.copyOf(differences, bytesOf(mostRows));
      rows = mostRows;
    }
    ByteBuffer older = ByteBuffer.wrap(differences);
    int[] previous = new int[columns];
    stepBack(previous, older);
    ByteBuffer all = ByteBuffer.allocate(2 * (columns + 1) * LONGEST_NUMBER + older.remaining());
    writeDifference(new int[columns], row, all);
    writeDifference(row, previous, all);
    all.put(older);
    differences = Arrays.copyOf(all.array(), all.position());
    rows++;
  }

  private static void writeDifference(int[] from, int[] to, ByteBuffer out) {
    int mask = 0;
    for (int column = 0; column < to.length; column++) {
      mask |= from[column] == to[column] ? 0 : 1 << column;
    }
    write(mask, out);
    for (; mask != 0; mask &= mask - 1) {
      int column = Integer.numberOfTrailingZeros(mask);
      write(from[column] ^ to[column], out);
    }
  }

  /** Returns up to this many of the latest values of a column, oldest first. */
  int[] last(int count, int column) {
    int[] values = new int[Math.min(count, Math.min(rows, mostRows))];
    int[] row = new int[columns];
    ByteBuffer in = ByteBuffer.wrap(differences);
    for (int at = values.length - 1; at >= 0; at--) {
      stepBack(row, in);
      values[at] = row[column];
    }
    return values;
  }

  private int bytesOf(int count) {
    int[] row = new int[columns];
    ByteBuffer in = ByteBuffer.wrap(differences);
    for (int i = 0; i < count; i++) {
      stepBack(row, in);
    }
    return in.position();
  }

  private static void stepBack(int[] row, ByteBuffer in) {
    for (int mask = read(in); mask != 0; mask &= mask - 1) {
      row[Integer.numberOfTrailingZeros(mask)] ^= read(in);
    }
  }

  private static void write(int number, ByteBuffer out) {
    int rest = number;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      out.put((byte) (rest | 0x80));
    }
    out.put((byte) rest);
  }

  private static int read(ByteBuffer in) {
    int number = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      number |= (next & 0x7f) << shift;
      if (next >= 0) {
        return number;
      }
    }
  }
}
