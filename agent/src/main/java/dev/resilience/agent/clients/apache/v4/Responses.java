package dev.resilience.agent.clients.apache.v4;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.clients.apache.Content;
import dev.resilience.agent.clients.apache.Pipeline;
import dev.resilience.agent.protocols.http.HeaderMaps;
import dev.resilience.agent.protocols.http.PlainResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Objects;
import org.apache.http.HttpEntity;
import org.apache.http.HttpResponse;
import org.apache.http.HttpVersion;
import org.apache.http.conn.EofSensorWatcher;
import org.apache.http.entity.ByteArrayEntity;
import org.apache.http.entity.HttpEntityWrapper;
import org.apache.http.message.BasicHttpResponse;
import org.jspecify.annotations.Nullable;

/** Makes responses, and takes hold of their bodies. */
final class Responses {
  private Responses() {}

  /** Of the type that the woven method returns, which from 4.3 can be closed. */
  static Object make(PlainResponse plain, Class<?> type) {
    HttpResponse response = new BasicHttpResponse(HttpVersion.HTTP_1_1, plain.status, "");
    HeaderMaps.forEach(plain.headers, response::addHeader);
    ByteArrayEntity entity = new ByteArrayEntity(plain.body());
    entity.setContentType(response.getFirstHeader("Content-Type"));
    entity.setContentEncoding(response.getFirstHeader("Content-Encoding"));
    response.setEntity(entity);
    return type.isInstance(response)
        ? response
        : Proxy.newProxyInstance(
            Privileged.loaderOf(type),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              try {
                return method.getName().equals("close") ? null : method.invoke(response, arguments);
              } catch (InvocationTargetException e) {
                throw Objects.requireNonNull(e.getCause());
              }
            });
  }

  /** Closes the connection, if the entity still holds it, without waiting for the body. */
  static void dropConnection(@Nullable HttpEntity entity) {
    for (Object layer = entity;
        layer != null;
        layer = layer instanceof Replaced ? ((Replaced) layer).own : Pipeline.unwrap(layer)) {
      if (layer instanceof EofSensorWatcher) {
        try {
          ((EofSensorWatcher) layer).streamAbort(null);
        } catch (IOException alreadyBroken) {
          // It is given back all the same.
        }
      }
    }
  }

  /** An entity with other content. */
  static final class Replaced extends HttpEntityWrapper {
    private final HttpEntity own;
    private final Content content;

    Replaced(HttpEntity own, Content.Source source) {
      super(own);
      this.own = own;
      this.content = new Content(source, own.isRepeatable());
    }

    @Override
    public InputStream getContent() throws IOException {
      return content.open();
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
      content.writeTo(out);
    }
  }
}
