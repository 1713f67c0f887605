package legacy.hunt.http;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.util.List;
import java.util.Map;
import legacy.hunt.model.Answers;
import legacy.hunt.model.Area;
import legacy.hunt.model.Damage;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Program;
import legacy.hunt.model.Setup.HttpLibrary;
import legacy.hunt.model.Step;
import legacy.hunt.run.Client;
import legacy.hunt.run.Scope;

/** Performs one run's HTTP steps. An error status is thrown as an IOException. */
public final class Http implements Client {
  private final Program program;
  private final List<String> hosts;
  private final Sender sender;

  public Http(Program program) {
    this.program = program;
    hosts = program.addressesOf(Area.HTTP);
    sender = senderFor(program.setup.http);
  }

  private static Sender senderFor(HttpLibrary library) {
    switch (library) {
      case URL_CONNECTION:
      case URL_CONNECTION_BY_PROXY:
        return new UrlConnectionSender();
      case JDK:
      case JDK_ASYNC:
        return new JdkSender(library == HttpLibrary.JDK_ASYNC);
      case APACHE_3:
        return new Apache3Sender();
      case APACHE_4:
        return new Apache4Sender();
      case APACHE_5:
        return new Apache5Sender();
      case APACHE_5_ASYNC:
        return new Apache5AsyncSender();
      case OKHTTP:
      case OKHTTP_ENQUEUE:
        return new OkHttpSender(library == HttpLibrary.OKHTTP_ENQUEUE);
      case WEB_CLIENT:
        return new WebClientSender();
    }
    throw new AssertionError(library);
  }

  @Override
  public String perform(Step step, Scope scope) throws Exception {
    Response response = sender.send(request(step, scope));
    if (response.status >= 400) {
      throw new IOException("HTTP " + response.status);
    }
    return response.body + (response.isFromFallback ? Answers.FROM_FALLBACK : "");
  }

  private Request request(Step step, Scope scope) {
    String url = "http://" + hosts.get(0) + "/run" + program.run + "/items/" + step.number;
    Request request =
        step.kind == Kind.GET
            ? new Request("GET", url, null)
            : new Request(step.kind == Kind.PUT ? "PUT" : "POST", url, "step " + step.id);
    // A tracing header, so lastGood takes two requests that differ only in it for the same call.
    request.headers.put("X-Request-Id", Answers.origin(step.id, scope.execution));
    if (step.kind == Kind.KEYED_POST) {
      request.headers.put("Idempotency-Key", "step-" + step.id);
    }
    if (program.setup.http == HttpLibrary.URL_CONNECTION_BY_PROXY) {
      URI proxy = URI.create("http://" + hosts.get(scope.user));
      request.proxy =
          new Proxy(Proxy.Type.HTTP, new InetSocketAddress(proxy.getHost(), proxy.getPort()));
    } else {
      request.headers.put("X-User", String.valueOf(scope.user));
    }
    return request;
  }

  @Override
  public void inspect(Map<Damage, String> damage) {
    int lent = sender.lent();
    if (lent > 0) {
      damage.put(Damage.CONNECTION_LENT, lent + " of the HTTP client's");
    }
  }

  @Override
  public void close() throws IOException {
    sender.close();
  }
}
