package dev.resilience.agent.clients.apache;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** A response's body as the agent hands it on, in place of an entity's own. */
public final class Content {
  /** Opens the body. */
  public interface Source {
    InputStream open() throws IOException;
  }

  private final Source source;
  private final boolean repeatable;
  private @Nullable InputStream opened;

  public Content(Source source, boolean repeatable) {
    this.source = source;
    this.repeatable = repeatable;
  }

  /** A body that can be read only once is one stream, however often it is asked for. */
  public InputStream open() throws IOException {
    if (opened == null || repeatable) {
      opened = source.open();
    }
    return opened;
  }

  public void writeTo(OutputStream out) throws IOException {
    try (InputStream in = open()) {
      byte[] buffer = new byte[4096];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        out.write(buffer, 0, count);
      }
    }
  }
}
