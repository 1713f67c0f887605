package dev.resilience.agent.guard.route;

import com.sun.management.OperatingSystemMXBean;
import dev.resilience.agent.runtime.Clock;
import java.lang.management.ManagementFactory;
import java.nio.file.Paths;
import java.util.function.LongSupplier;

/** How busy the process is. It is made only for {@code shed}, and starts no MBean server. */
final class ProcessCpu {
  /** A container's quota can be changed while it runs. */
  private static final long QUOTA_VALID_NANOS = 5_000_000_000L;

  private final LongSupplier cpuNanos;
  private final Clock clock;
  private final CpuQuota quota;
  private long used;
  private long readAt;
  private double quotaProcessors;
  private long quotaReadAt;

  ProcessCpu() {
    this(
        ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())::getProcessCpuTime,
        Clock.SYSTEM,
        new CpuQuota(Paths.get("/")));
  }

  ProcessCpu(LongSupplier cpuNanos, Clock clock, CpuQuota quota) {
    this.cpuNanos = cpuNanos;
    this.clock = clock;
    this.quota = quota;
    quotaProcessors = quota.processors();
    used = cpuNanos.getAsLong();
    readAt = clock.nanoTime();
    quotaReadAt = readAt;
  }

  /** The percentage that the process has used since the last reading, of all that it may use. */
  double read() {
    long usedBefore = used;
    long before = readAt;
    used = cpuNanos.getAsLong();
    readAt = clock.nanoTime();
    if (readAt - quotaReadAt >= QUOTA_VALID_NANOS) {
      quotaProcessors = quota.processors();
      quotaReadAt = readAt;
    }
    return 100.0
        * (used - usedBefore)
        / Math.max(1, readAt - before)
        / Math.min(quotaProcessors, Runtime.getRuntime().availableProcessors());
  }
}
