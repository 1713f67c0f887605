package dev.resilience.it.bench;

import java.util.Collection;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** One figure of several runs. */
final class Series {
  private final DescriptiveStatistics values;

  <T> Series(Collection<T> runs, ToDoubleFunction<T> figure) {
    values = new DescriptiveStatistics(runs.stream().mapToDouble(figure).toArray());
  }

  double median() {
    return values.getPercentile(50);
  }

  double mean() {
    return values.getMean();
  }

  /** Half the width of the mean's 95% confidence interval, for independent runs. */
  double error() {
    double runs = (double) values.getN();
    return runs < 2
        ? Double.NaN
        : new TDistribution(runs - 1).inverseCumulativeProbability(0.975)
            * values.getStandardDeviation()
            / Math.sqrt(runs);
  }

  /** The mean and the range. */
  String meanIn(String unit) {
    return Bench.format(
        "%,.1f %s (%,.0f to %,.0f)", mean(), unit, values.getMin(), values.getMax());
  }

  /** The median and the range. */
  String in(String unit) {
    return Bench.format(
        "%,.0f %s (%,.0f to %,.0f)", median(), unit, values.getMin(), values.getMax());
  }
}
