package dev.resilience.agent.clients.method;

import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Values that using uses up, so that they serve neither a second attempt nor a second caller. */
final class OneShot {
  private OneShot() {}

  static boolean is(@Nullable Object value) {
    if (value instanceof Object[]) {
      return Arrays.stream((Object[]) value).anyMatch(OneShot::isItself);
    }
    return isItself(value);
  }

  private static boolean isItself(@Nullable Object value) {
    return value instanceof InputStream
        || value instanceof OutputStream
        || value instanceof Readable
        || value instanceof java.io.Writer
        || value instanceof Iterator
        || value instanceof Enumeration
        || value instanceof java.util.stream.BaseStream
        || value instanceof java.util.Spliterator
        || value instanceof java.nio.Buffer
        || value instanceof java.nio.channels.Channel;
  }
}
