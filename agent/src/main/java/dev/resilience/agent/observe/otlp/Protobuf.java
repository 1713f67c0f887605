package dev.resilience.agent.observe.otlp;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A protobuf message, written field by field. */
final class Protobuf {
  private static final int VARINT = 0;
  private static final int FIXED_64 = 1;
  private static final int DELIMITED = 2;

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  Protobuf varint(int field, int value) {
    write(field << 3 | VARINT);
    write(value);
    return this;
  }

  Protobuf fixed(int field, long value) {
    write(field << 3 | FIXED_64);
    writeFixed(value);
    return this;
  }

  Protobuf number(int field, double value) {
    return fixed(field, Double.doubleToLongBits(value));
  }

  /** Writes a repeated field of 64-bit values. */
  Protobuf packed(int field, long[] values) {
    Protobuf all = new Protobuf();
    Arrays.stream(values).forEach(all::writeFixed);
    return message(field, all);
  }

  Protobuf text(int field, String value) {
    return delimited(field, value.getBytes(StandardCharsets.UTF_8));
  }

  Protobuf message(int field, Protobuf value) {
    return delimited(field, value.bytes());
  }

  byte[] bytes() {
    return out.toByteArray();
  }

  private Protobuf delimited(int field, byte[] value) {
    write(field << 3 | DELIMITED);
    write(value.length);
    out.write(value, 0, value.length);
    return this;
  }

  private void write(int varint) {
    int rest = varint;
    for (; rest > 0x7f; rest >>>= 7) {
      out.write(rest | 0x80);
    }
    out.write(rest);
  }

  private void writeFixed(long value) {
    for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
      out.write((int) (value >>> shift));
    }
  }
}
