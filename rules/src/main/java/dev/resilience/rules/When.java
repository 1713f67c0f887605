package dev.resilience.rules;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Conditions that narrow a rule. All of them must hold. */
public final class When {
  public final @Nullable Glob thread;

  /** By header name as written. Only HTTP, gRPC and inbound rules have any. */
  public final Map<String, Glob> header;

  public When(@Nullable Glob thread, Map<String, Glob> header) {
    this.thread = thread;
    this.header = Collections.unmodifiableMap(new LinkedHashMap<>(header));
  }
}
