package dev.resilience.it.bench;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Running;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import legacy.overload.OpenLoad;

/** What became of the requests that {@link OpenLoad} sent in one stretch of a run. */
final class Requests {
  record Sample(double dueMillis, double latencyMillis, int status) {}

  final List<Sample> samples;
  private final int millis;

  private Requests(List<Sample> samples, int millis) {
    this.samples = samples;
    this.millis = millis;
  }

  /** One load, which can be sent to several URLs side by side with the same arrivals. */
  record Load(int perSecond, int millis, int patienceMillis) {
    /** Starts it in the application, and returns at once. */
    Running start(App from, String url) {
      return from.start(OpenLoad.class, "run", url, perSecond, millis, patienceMillis);
    }

    Requests await(Running running) {
      return of((long[][]) running.await().value());
    }

    /** Sends it from this JVM, which has no agent. */
    Requests send(String url) throws InterruptedException, ExecutionException {
      return of(OpenLoad.run(url, perSecond, millis, patienceMillis));
    }

    private Requests of(long[][] rows) {
      return new Requests(
          Stream.of(rows).map(row -> new Sample(row[0] / 1e3, row[1] / 1e3, (int) row[2])).toList(),
          millis);
    }
  }

  /** Those that were due between two times. */
  Requests between(int fromMillis, int toMillis) {
    return new Requests(
        samples.stream().filter(s -> s.dueMillis >= fromMillis && s.dueMillis < toMillis).toList(),
        toMillis - fromMillis);
  }

  int sent() {
    return samples.size();
  }

  long count(int status) {
    return samples.stream().filter(sample -> sample.status == status).count();
  }

  /** Answers of 200 within the user's patience, for each second. */
  double goodput() {
    return count(200) * 1000.0 / millis;
  }

  /** By nearest rank over every request, so that giving up on slow ones cannot improve it. */
  double percentileMillis(double percent) {
    double[] sorted = samples.stream().mapToDouble(Sample::latencyMillis).sorted().toArray();
    return sorted[(int) Math.ceil(sorted.length * percent / 100) - 1];
  }
}
