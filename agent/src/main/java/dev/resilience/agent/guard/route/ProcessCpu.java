package dev.resilience.agent.guard.route;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** How busy the process is. It is made only for {@code shed}, and starts no MBean server. */
final class ProcessCpu {
  private final OperatingSystemMXBean system =
      (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
  private long used = system.getProcessCpuTime();
  private long readAt = System.nanoTime();

  /** Since the last reading, from 0 to 100, of the processors that a container leaves it. */
  double read() {
    long usedBefore = used;
    long before = readAt;
    used = system.getProcessCpuTime();
    readAt = System.nanoTime();
    return 100.0
        * (used - usedBefore)
        / Math.max(1, readAt - before)
        / Runtime.getRuntime().availableProcessors();
  }
}
