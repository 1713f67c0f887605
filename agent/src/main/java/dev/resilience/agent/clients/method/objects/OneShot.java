package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.PerClass;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.Buffer;
import java.nio.channels.Channel;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds values that can be used only once, and so serve neither a second attempt nor a second
 * caller.
 */
public final class OneShot extends ObjectWalk {
  /** This is enough for a list of requests that each have a body that has a stream. */
  private static final int MAX_LEVELS = 3;

  private static final int MAX_OBJECTS = 2000;

  private static final List<Class<?>> JDK_TYPES =
      Arrays.asList(
          InputStream.class,
          OutputStream.class,
          Readable.class,
          Writer.class,
          Iterator.class,
          Enumeration.class,
          BaseStream.class,
          Spliterator.class,
          Buffer.class,
          Channel.class);

  private static final List<String> LIBRARY_TYPES =
      Arrays.asList(
          "org.reactivestreams.Publisher",
          "rx.Observable",
          "io.reactivex.ObservableSource",
          "io.reactivex.rxjava3.core.ObservableSource",
          "kotlinx.coroutines.channels.ReceiveChannel",
          "kotlinx.coroutines.flow.Flow",
          "kotlinx.coroutines.flow.FlowCollector",
          "org.springframework.core.io.buffer.DataBuffer",
          "io.netty.util.ReferenceCounted");

  /** For each class, what the log calls it; empty if its instances can be used again. */
  private static final ClassValue<String> NAMES = new PerClass<>(OneShot::nameOf);

  private @Nullable String found;

  private OneShot() {}

  private static String nameOf(Class<?> type) {
    if (JDK_TYPES.stream().anyMatch(each -> each.isAssignableFrom(type))) {
      return "a stream, reader or iterator";
    }
    return LIBRARY_TYPES.stream().anyMatch(ClassShape.of(type)::isA)
        ? "a publisher or a buffer"
        : "";
  }

  public static boolean is(@Nullable Object value) {
    return value != null && !NAMES.get(value.getClass()).isEmpty();
  }

  /** Names, for the log, such a value that an argument is or holds. Null if there is none. */
  public static @Nullable String among(@Nullable Object[] arguments) {
    OneShot search = new OneShot();
    try {
      for (Object argument : arguments) {
        search.reach(argument);
      }
      search.walk(MAX_LEVELS);
      return search.found;
    } catch (RuntimeException beingChanged) {
      return "a collection that is being changed";
    }
  }

  /** Another closeable, such as a connection, has streams that a call does not use up. */
  @Override
  boolean visit(@Nullable Object value) {
    if (value == null
        || isPlain(value)
        || (level > 0 && (value == System.out || value == System.err))) {
      return false;
    }
    if (is(value)) {
      found = NAMES.get(value.getClass());
    }
    return !(value instanceof AutoCloseable) && !livesAnyway(value) && isNew(value);
  }

  @Override
  boolean isOver() {
    return found != null || seen.size() > MAX_OBJECTS;
  }
}
