package dev.resilience.rules;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The patterns of a rule's {@code except}. Only the list of the rule's own kind has any. */
public final class Patterns {
  public static final Patterns NONE = new Patterns(Collections.emptyList());

  public final List<HttpPattern> http;
  public final List<JdbcPattern> jdbc;
  public final List<GrpcPattern> grpc;
  public final List<InboundPattern> inbound;
  public final List<MethodPattern> method;
  public final List<Object> all;

  public Patterns(List<?> patterns) {
    all = only(Object.class, patterns);
    http = only(HttpPattern.class, patterns);
    jdbc = only(JdbcPattern.class, patterns);
    grpc = only(GrpcPattern.class, patterns);
    inbound = only(InboundPattern.class, patterns);
    method = only(MethodPattern.class, patterns);
  }

  /** Each as the log may show it. */
  public List<String> printed() {
    List<String> texts = new ArrayList<>();
    for (Object pattern : all) {
      texts.add(pattern.toString());
    }
    return texts;
  }

  private static <T> List<T> only(Class<T> type, List<?> patterns) {
    List<T> found = new ArrayList<>();
    for (Object pattern : patterns) {
      if (type.isInstance(pattern)) {
        found.add(type.cast(pattern));
      }
    }
    return Collections.unmodifiableList(found);
  }
}
