package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.clients.apache.Content;
import dev.resilience.agent.clients.apache.Pipeline;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.EofSensorWatcher;
import org.apache.hc.core5.http.io.entity.HttpEntityWrapper;
import org.jspecify.annotations.Nullable;

/** An entity with other content. */
final class ReplacedEntity extends HttpEntityWrapper {
  private final HttpEntity own;
  private final Content content;

  ReplacedEntity(HttpEntity own, Content.Source source) {
    super(own);
    this.own = own;
    this.content = new Content(source, own.isRepeatable());
  }

  /** Closes the connection, if the entity still holds it, without waiting for the body. */
  static void dropConnection(@Nullable Object entity) {
    if (entity instanceof EofSensorWatcher) {
      try {
        ((EofSensorWatcher) entity).streamAbort(null);
      } catch (IOException alreadyBroken) {
        // It is given back all the same.
      }
    } else if (entity != null) {
      dropConnection(
          entity instanceof ReplacedEntity
              ? ((ReplacedEntity) entity).own
              : Pipeline.unwrap(entity));
    }
  }

  @Override
  public InputStream getContent() throws IOException {
    return content.open();
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    content.writeTo(out);
  }

  /** The client reads the rest of the body here, which may stall like any other read. */
  @Override
  public void close() throws IOException {
    try {
      content.open().close();
    } finally {
      dropConnection(own);
    }
  }
}
