package dev.resilience.agent.observe.otlp;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A protobuf message, written field by field. */
final class Message {
  private static final int VARINT = 0;
  private static final int FIXED_64 = 1;
  private static final int DELIMITED = 2;

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  Message varint(int field, int value) {
    write(field << 3 | VARINT);
    write(value);
    return this;
  }

  Message fixed(int field, long value) {
    write(field << 3 | FIXED_64);
    writeFixed(value);
    return this;
  }

  Message number(int field, double value) {
    return fixed(field, Double.doubleToLongBits(value));
  }

  /** Of 64-bit values. */
  Message packed(int field, long[] values) {
    Message all = new Message();
    Arrays.stream(values).forEach(all::writeFixed);
    return message(field, all);
  }

  Message text(int field, String value) {
    return delimited(field, value.getBytes(StandardCharsets.UTF_8));
  }

  Message message(int field, Message value) {
    return delimited(field, value.bytes());
  }

  byte[] bytes() {
    return out.toByteArray();
  }

  private Message delimited(int field, byte[] value) {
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
