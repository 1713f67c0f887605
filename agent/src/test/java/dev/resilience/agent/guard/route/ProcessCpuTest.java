package dev.resilience.agent.guard.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.policy.shed.CpuShedding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test lays out the files that Linux shows to a process in a container. */
class ProcessCpuTest {
  private static final String VERSION_2 =
      "30 25 0:26 / /sys/fs/cgroup ro,nosuid shared:4 - cgroup2 cgroup rw,nsdelegate";

  @TempDir Path root;
  private long now;
  private long used;

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text + "\n");
  }

  private ProcessCpu inGroup(String memberships, String mounts) throws IOException {
    write("proc/self/cgroup", memberships);
    write("proc/self/mountinfo", mounts);
    return new ProcessCpu(() -> used, () -> now, new CpuQuota(root));
  }

  private double percentAfter(ProcessCpu cpu, long millis, long usedMillis) {
    now += Duration.ofMillis(millis).toNanos();
    used += Duration.ofMillis(usedMillis).toNanos();
    return cpu.read();
  }

  @Test
  void aProcessThatUsesUpHalfAProcessorsQuotaSheds() throws IOException {
    write("sys/fs/cgroup/cpu.max", "50000 100000");
    ProcessCpu cpu = inGroup("0::/", VERSION_2);
    CpuShedding shedding = new CpuShedding();

    for (int tick = 0; tick < 5; tick++) {
      double percent = percentAfter(cpu, 100, 50);
      assertThat(percent).isEqualTo(100);
      shedding.tick(percent, 90, 0, 0);
    }

    assertThat(shedding.admitted()).isLessThan(1);
  }

  @Test
  void aQuotaOfVersion1CountsWhereOnlyTheContainersGroupIsMounted() throws IOException {
    write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "25000");
    write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000");
    ProcessCpu cpu =
        inGroup(
            "5:cpuset:/other\n4:cpu,cpuacct:/docker/a1\n0::/",
            """
            40 38 0:36 /other /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset
            41 38 0:37 /docker/a1 /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct""");

    assertThat(percentAfter(cpu, 100, 20)).isEqualTo(80);
  }

  @Test
  void theLowestQuotaAboveTheProcessCountsAndAChangeIsFollowed() throws IOException {
    write("sys/fs/cgroup/shop.slice/cpu.max", "20000 100000");
    write("sys/fs/cgroup/shop.slice/web.service/cpu.max", "80000 100000");
    ProcessCpu cpu = inGroup("0::/shop.slice/web.service", VERSION_2);
    assertThat(percentAfter(cpu, 100, 10)).isEqualTo(50);

    write("sys/fs/cgroup/shop.slice/cpu.max", "max 100000");

    assertThat(percentAfter(cpu, 5000, 1000)).isEqualTo(25);
  }

  @Test
  void withNoControlGroupsAllProcessorsCount() {
    ProcessCpu cpu = new ProcessCpu(() -> used, () -> now, new CpuQuota(root));

    assertThat(percentAfter(cpu, 100, 50L * Runtime.getRuntime().availableProcessors()))
        .isEqualTo(50);
  }
}
