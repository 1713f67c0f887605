package dev.resilience.agent.clients.method.objects;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.Buffer;
import java.nio.channels.Channel;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/** Values that using uses up, so that they serve neither a second attempt nor a second caller. */
public final class OneShot {
  private OneShot() {}

  public static boolean is(@Nullable Object value) {
    if (value instanceof Object[]) {
      return Arrays.stream((Object[]) value).anyMatch(OneShot::isItself);
    }
    return isItself(value);
  }

  private static boolean isItself(@Nullable Object value) {
    return value instanceof InputStream
        || value instanceof OutputStream
        || value instanceof Readable
        || value instanceof Writer
        || value instanceof Iterator
        || value instanceof Enumeration
        || value instanceof BaseStream
        || value instanceof Spliterator
        || value instanceof Buffer
        || value instanceof Channel;
  }
}
