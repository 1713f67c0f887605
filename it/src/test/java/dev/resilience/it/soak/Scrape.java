package dev.resilience.it.soak;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.stream.Collectors;

/** One reading of the agent's Prometheus page. */
record Scrape(String text) {
  static Scrape of(URI metrics) throws IOException {
    try (InputStream page = metrics.toURL().openStream()) {
      return new Scrape(new String(page.readAllBytes(), StandardCharsets.UTF_8));
    }
  }

  /** A meter's values by their tags. */
  Map<String, Double> series(String meter) {
    return text.lines()
        .filter(line -> line.startsWith(meter + "{") || line.startsWith(meter + " "))
        .collect(
            Collectors.toMap(
                line -> line.substring(meter.length(), line.lastIndexOf(' ')),
                line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1))));
  }

  long sum(String meter) {
    return series(meter).values().stream().mapToLong(Double::longValue).sum();
  }
}
