package legacy.inbound;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import javax.servlet.DispatcherType;
import javax.servlet.Filter;
import javax.servlet.FilterChain;
import javax.servlet.FilterConfig;
import javax.servlet.ServletException;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;

/** The application's first filter. It counts the clients' requests that get this far. */
public final class Doorman implements Filter {
  static final AtomicInteger entered = new AtomicInteger();

  @Override
  public void init(FilterConfig config) {}

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (request.getDispatcherType() == DispatcherType.REQUEST) {
      entered.incrementAndGet();
    }
    if (!"changeThread".equals(request.getParameter("do"))) {
      chain.doFilter(request, response);
      return;
    }
    FutureTask<Boolean> rest =
        new FutureTask<>(
            () -> {
              chain.doFilter(request, response);
              return true;
            });
    new Thread(rest).start();
    try {
      rest.get();
    } catch (InterruptedException | ExecutionException e) {
      throw new ServletException(e);
    }
  }

  @Override
  public void destroy() {}
}
