package legacy.hunt.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.apache.commons.httpclient.HttpClient;
import org.apache.commons.httpclient.HttpMethod;
import org.apache.commons.httpclient.HttpMethodRetryHandler;
import org.apache.commons.httpclient.MultiThreadedHttpConnectionManager;
import org.apache.commons.httpclient.methods.ByteArrayRequestEntity;
import org.apache.commons.httpclient.methods.EntityEnclosingMethod;
import org.apache.commons.httpclient.methods.GetMethod;
import org.apache.commons.httpclient.methods.PostMethod;
import org.apache.commons.httpclient.methods.PutMethod;
import org.apache.commons.httpclient.params.HttpMethodParams;

/** Commons HttpClient 3.1, whose pool has two connections for each host by default. */
final class Apache3Sender implements Sender {
  private static final HttpMethodRetryHandler NEVER = (method, failure, count) -> false;

  private final MultiThreadedHttpConnectionManager pool = new MultiThreadedHttpConnectionManager();
  private final HttpClient client = new HttpClient(pool);

  @Override
  public Response send(Request request) throws IOException {
    String url = request.uri.toString();
    HttpMethod method = new GetMethod(url);
    if (request.body != null) {
      EntityEnclosingMethod write =
          request.method.equals("PUT") ? new PutMethod(url) : new PostMethod(url);
      write.setRequestEntity(new ByteArrayRequestEntity(request.body.getBytes(UTF_8)));
      method = write;
    }
    request.headers.forEach(method::setRequestHeader);
    method.getParams().setParameter(HttpMethodParams.RETRY_HANDLER, NEVER);
    try {
      return Response.read(
          client.executeMethod(method),
          method.getResponseHeader(Response.FALLBACK_HEADER) != null,
          method.getResponseBodyAsStream());
    } finally {
      method.releaseConnection();
    }
  }

  @Override
  public void close() {
    pool.shutdown();
  }
}
