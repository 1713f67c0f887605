package dev.resilience.agent.clients.apache;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.protocols.http.BodyFailure;
import dev.resilience.agent.protocols.http.BodyParts;
import dev.resilience.agent.protocols.http.IncomingBodies;
import dev.resilience.agent.protocols.http.Interposed;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Relocation;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Handles the bodies of a classic client. Versions 4 and 5 treat them alike, under other types.
 *
 * @param <E> the version's HttpEntity
 */
public final class Entities<E> {
  /** Tells whether a request's entity of any version can be sent again, with all that it wraps. */
  public static final BodyParts PARTS =
      new BodyParts(
          Entities::vouchesForItself,
          "org.apache.commons.httpclient.",
          "org.apache.http.",
          "org.apache.hc.");

  private static final List<String> CONNECTION_HOLDERS =
      Arrays.asList("ResponseEntityProxy", "ResponseEntityWrapper", "BasicManagedEntity");

  /** Opens an entity's content. */
  public interface Opener<E> {
    InputStream open(E entity) throws IOException;
  }

  private final Class<E> type;
  private final Opener<E> opener;
  private final Predicate<E> isRepeatable;

  public Entities(Class<E> type, Opener<E> opener, Predicate<E> isRepeatable) {
    this.type = type;
    this.opener = opener;
    this.isRepeatable = isRepeatable;
  }

  /**
   * The application's own code has to say that it can start over. The client's wrappers assume that
   * of a ContentProducer, a ContentBody or a PartSource, which have no way to say it.
   */
  private static boolean vouchesForItself(Object part) {
    boolean canSay =
        Arrays.stream(part.getClass().getMethods())
            .anyMatch(method -> method.getName().equals("isRepeatable"));
    return canSay
        ? Boolean.TRUE.equals(Fields.get(part, "isRepeatable"))
        : Relocation.originalName(part.getClass().getName()).startsWith("org.apache.");
  }

  /** Reads a failed response's entity into memory, and returns the one to put in its place. */
  public @Nullable E kept(IncomingBodies<?> bodies, Object response, @Nullable E entity) {
    return entity != null
            && bodies.keep(response, () -> opener.open(entity), () -> dropConnection(entity))
        ? withContent(entity, bodies::openKept)
        : entity;
  }

  /**
   * Returns an entity whose content is read through a wrapper. That goes inside the client's own
   * holder of the connection, so the application still gets the entity and stream types that it may
   * cast to.
   */
  public @Nullable E wrapped(@Nullable E entity, @Nullable UnaryOperator<InputStream> wrap) {
    if (entity == null || wrap == null) {
      return entity;
    }
    if (wrap instanceof BodyFailure && !holdsConnection(entity)) {
      // Failures show below a decompressing entity too, so that one can stay as it is.
      wrapped(type.cast(Pipeline.read(entity, "wrappedEntity")), wrap);
      return entity;
    }
    PrivateField<Object> held =
        holdsConnection(entity) ? Fields.find(entity, "wrappedEntity") : null;
    E own = held == null ? entity : type.cast(held.require(entity));
    E wrapped = withContent(own, () -> wrap.apply(opener.open(own)));
    if (held == null) {
      return wrapped;
    }
    held.set(entity, wrapped);
    return entity;
  }

  private static boolean holdsConnection(Object entity) {
    return CONNECTION_HOLDERS.contains(entity.getClass().getSimpleName());
  }

  /** Closes the connection, if the entity still holds it, without waiting for the body. */
  public static void dropConnection(@Nullable Object entity) {
    if (entity == null) {
      return;
    }
    if (!holdsConnection(entity)) {
      Object own = Interposed.behind(entity);
      dropConnection(own != null ? own : Pipeline.read(entity, "wrappedEntity"));
      return;
    }
    try {
      Method abort = entity.getClass().getMethod("streamAbort", InputStream.class);
      Access.lookup().unreflect(abort).invoke(entity, (InputStream) null);
    } catch (Throwable alreadyBroken) {
      // The connection is given back all the same.
    }
  }

  private E withContent(E own, IncomingBodies.Source source) {
    return Interposed.before(own, type, new Content(own, source));
  }

  /** Gives an entity other content. */
  private final class Content implements Interposed.Handler {
    private final E entity;
    private final IncomingBodies.Source source;
    private @Nullable InputStream opened;

    Content(E entity, IncomingBodies.Source source) {
      this.entity = entity;
      this.source = source;
    }

    @Override
    public @Nullable Object handle(String method, @Nullable Object[] arguments, Interposed.Own own)
        throws Throwable {
      switch (method) {
        case "getContent":
          return open();
        case "writeTo":
          IncomingBodies.copy(open(), (OutputStream) Objects.requireNonNull(arguments[0]));
          return null;
        case "close":
          try {
            open().close(); // The client reads the rest of the body here, which may stall too.
          } finally {
            dropConnection(entity);
          }
          return null;
        default:
          return own.call();
      }
    }

    /** A body that can be read only once is one stream, however often it is asked for. */
    private InputStream open() throws IOException {
      if (opened == null || isRepeatable.test(entity)) {
        opened = source.open();
      }
      return opened;
    }
  }
}
