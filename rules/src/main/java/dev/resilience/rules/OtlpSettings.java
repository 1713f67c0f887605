package dev.resilience.rules;

import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** The {@code otlp} section. */
public final class OtlpSettings {
  public final URI url;
  public final Duration step;
  public final Map<String, String> headers;
  public final Map<String, String> resourceAttributes;

  public OtlpSettings(
      URI url, Duration step, Map<String, String> headers, Map<String, String> resourceAttributes) {
    this.url = url;
    this.step = step;
    this.headers = Collections.unmodifiableMap(new LinkedHashMap<>(headers));
    this.resourceAttributes = Collections.unmodifiableMap(new LinkedHashMap<>(resourceAttributes));
  }
}
