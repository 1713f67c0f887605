package legacy.inbound;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.TimeUnit;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import legacy.overload.Workers;

/**
 * A servlet of known capacity. A request sleeps for {@code sleep} ms on one of ten workers, or
 * computes for {@code spin} ms on the only one. It does so even if its client has left, unless the
 * time in {@code until} has passed, so that one run's backlog does not reach into the next.
 */
public final class Mill extends HttpServlet {
  public static final int SLEEPERS = 10;
  private static final long serialVersionUID = 1;
  private static final Workers sleepers = new Workers(SLEEPERS);
  private static final Workers spinner = new Workers(1);

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) {
    long until = Long.parseLong(request.getParameter("until"));
    boolean spins = request.getParameter("spin") != null;
    long millis = Long.parseLong(request.getParameter(spins ? "spin" : "sleep"));
    (spins ? spinner : sleepers)
        .run(
            () -> {
              if (System.currentTimeMillis() > until) {
                response.setStatus(410);
              } else if (spins) {
                spin(millis);
              } else {
                Workers.sleep(millis);
              }
            });
  }

  private static void spin(long millis) {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long end = threads.getCurrentThreadCpuTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    while (threads.getCurrentThreadCpuTime() < end) {}
  }
}
