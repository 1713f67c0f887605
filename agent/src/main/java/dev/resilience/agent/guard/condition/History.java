package dev.resilience.agent.guard.condition;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The latest rows of a table of numbers. Only the newest row is kept whole. Each older one is
 * stored as its difference from the next, so a row of a healthy guard takes about six bytes, and
 * one of an idle guard takes one.
 */
final class History {
  /** A number of 32 bits takes at most this many bytes, at seven bits each. */
  private static final int LONGEST_NUMBER = 5;

  /** Old rows are dropped this many at a time, since finding their start means reading all. */
  private static final int SPARE_ROWS = 12;

  private final int mostRows;
  private int[] newest;
  private int rows;

  /** Newest first, each difference is a mask of the columns that differ, then each one's XOR. */
  private byte[] differences = {};

  History(int mostRows, int columns) {
    this.mostRows = mostRows;
    newest = new int[columns];
  }

  /** The history keeps the array. */
  void add(int[] row) {
    int keptRows = rows == mostRows + SPARE_ROWS ? mostRows : rows;
    int keptBytes = keptRows == rows ? differences.length : bytesOf(keptRows);
    ByteBuffer head = ByteBuffer.allocate((row.length + 1) * LONGEST_NUMBER);
    int mask = 0;
    for (int column = 0; column < row.length; column++) {
      mask |= row[column] == newest[column] ? 0 : 1 << column;
    }
    write(mask, head);
    for (int column = 0; column < row.length; column++) {
      if (row[column] != newest[column]) {
        write(row[column] ^ newest[column], head);
      }
    }
    byte[] all = Arrays.copyOf(head.array(), head.position() + keptBytes);
    System.arraycopy(differences, 0, all, head.position(), keptBytes);
    differences = all;
    newest = row;
    rows = keptRows + 1;
  }

  /** Returns up to this many of the latest values of a column, oldest first. */
  int[] last(int count, int column) {
    int[] values = new int[Math.min(count, Math.min(rows, mostRows))];
    int[] row = newest.clone();
    ByteBuffer in = ByteBuffer.wrap(differences);
    for (int at = values.length - 1; at >= 0; at--) {
      values[at] = row[column];
      stepBack(row, in);
    }
    return values;
  }

  private int bytesOf(int count) {
    int[] row = newest.clone();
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
