package dev.resilience.agent.guard.route;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Reads the CPU quota of this process from Linux's control groups, version 1 or 2. The JVM rounds a
 * quota up to whole processors, and does not look at the groups above its own.
 */
final class CpuQuota {
  /** The process's own group and those above it, any of which may have a quota. */
  private final List<Path> groups = new ArrayList<>();

  /** The root is that of the file system, which has /proc and the groups' mounts. */
  CpuQuota(Path root) {
    for (String membership : lines(root.resolve("proc/self/cgroup"))) {
      String[] idControllersGroup = membership.split(":", 3);
      if (idControllersGroup.length == 3) {
        boolean isVersion2 = idControllersGroup[1].isEmpty();
        if (isVersion2 || namesCpu(idControllersGroup[1])) {
          addGroups(root, isVersion2, root.resolve("/").resolve(idControllersGroup[2]));
        }
      }
    }
  }

  private void addGroups(Path root, boolean isVersion2, Path own) {
    for (String mount : lines(root.resolve("proc/self/mountinfo"))) {
      String[] fields = mount.split(" ", -1);
      if (isVersion2
          ? mount.contains(" - cgroup2 ")
          : mount.contains(" - cgroup ") && namesCpu(fields[fields.length - 1])) {
        Path mountedGroup = root.resolve(fields[3]);
        Path mountPoint = root.resolve(fields[4].substring(1));
        for (Path group = own;
            group != null && group.startsWith(mountedGroup);
            group = group.getParent()) {
          groups.add(mountPoint.resolve(mountedGroup.relativize(group)));
        }
      }
    }
  }

  private static boolean namesCpu(String list) {
    return Arrays.asList(list.split(",", -1)).contains("cpu");
  }

  /** The lowest quota in processors, such as 0.5, or infinity if there is none. */
  double processors() {
    double lowest = Double.POSITIVE_INFINITY;
    for (Path group : groups) {
      List<String> words = new ArrayList<>();
      for (String file : Arrays.asList("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")) {
        words.addAll(lines(group.resolve(file)));
      }
      String quotaAndPeriod = String.join(" ", words);
      // A group with no quota has "max" or "-1".
      if (quotaAndPeriod.matches("[1-9]\\d* [1-9]\\d*")) {
        String[] numbers = quotaAndPeriod.split(" ", -1);
        lowest = Math.min(lowest, Double.parseDouble(numbers[0]) / Double.parseDouble(numbers[1]));
      }
    }
    return lowest;
  }

  private static List<String> lines(Path file) {
    try {
      return Files.readAllLines(file, StandardCharsets.ISO_8859_1);
    } catch (IOException absent) {
      return new ArrayList<>();
    }
  }
}
