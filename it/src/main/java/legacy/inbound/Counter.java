package legacy.inbound;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.servlet.AsyncContext;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;

/**
 * A servlet that takes the steps in its {@code do} parameter, one for each dispatch, and then
 * answers "served".
 */
public final class Counter extends HttpServlet {
  private static final long serialVersionUID = 1;

  /** What lets each held request go on. */
  private static final Queue<Runnable> held = new ConcurrentLinkedQueue<>();

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    switch (nextStep(request)) {
      case "hold":
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        held.add(() -> released.complete(true));
        released.join();
        break;
      case "forward":
        request.getRequestDispatcher(request.getPathInfo()).forward(request, response);
        return;
      case "include":
        request.getRequestDispatcher(request.getPathInfo()).include(request, response);
        return;
      case "throw":
        throw new ServletException("as asked");
      case "async":
        AsyncContext context = startAsync(request, 0);
        held.add(context::dispatch);
        return;
      case "asyncComplete":
        AsyncContext completing = startAsync(request, 0);
        held.add(completing::complete);
        return;
      case "dispatchAtOnce":
        startAsync(request, 0).dispatch();
        return;
      case "completeAtOnce":
        startAsync(request, 0).complete();
        return;
      case "asyncThrow":
        startAsync(request, 0);
        throw new ServletException("as asked");
      case "asyncTimeout":
        // Jetty loses a timeout that fires before it has stored the timer.
        startAsync(request, 500);
        return;
      case "call":
        URL url = URI.create(request.getParameter("url")).toURL();
        response.getWriter().print(status(url) + " " + status(url));
        return;
      case "entered":
        response.getWriter().print(Doorman.entered.get());
        return;
      case "held":
        response.getWriter().print(held.size());
        return;
      case "release":
        held.remove().run();
        break;
      default:
        break;
    }
    response.getWriter().print("served");
  }

  private static String nextStep(HttpServletRequest request) {
    String[] steps = String.valueOf(request.getParameter("do")).split(",", -1);
    Integer taken = (Integer) request.getAttribute("taken");
    int next = taken == null ? 0 : taken;
    request.setAttribute("taken", next + 1);
    return next < steps.length ? steps[next] : "";
  }

  private static AsyncContext startAsync(HttpServletRequest request, long timeoutMillis) {
    AsyncContext context = request.startAsync();
    context.setTimeout(timeoutMillis);
    return context;
  }

  private static int status(URL url) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) url.openConnection();
    try {
      return connection.getResponseCode();
    } finally {
      connection.disconnect();
    }
  }
}
