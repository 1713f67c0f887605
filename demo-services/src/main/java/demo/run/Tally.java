package demo.run;

import demo.run.Sample.Answer;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/** The figures of some samples. */
public record Tally(List<Sample> samples) {

  public Tally where(Predicate<Sample> wanted) {
    return new Tally(samples.stream().filter(wanted).toList());
  }

  public int sent() {
    return samples.size();
  }

  public int count(Answer answer) {
    return where(sample -> sample.answer() == answer).sent();
  }

  public int failed() {
    return count(Answer.ERROR) + count(Answer.TOO_LATE);
  }

  /** By nearest rank over every request, so that giving up on slow ones cannot improve it. */
  public Duration p99() {
    return samples.stream()
        .map(Sample::latency)
        .sorted()
        .skip(Math.max(0, Math.round(Math.ceil(sent() * 0.99)) - 1))
        .findFirst()
        .orElse(Duration.ZERO);
  }
}
