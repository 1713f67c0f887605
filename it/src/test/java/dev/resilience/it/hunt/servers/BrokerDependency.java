package dev.resilience.it.hunt.servers;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import legacy.hunt.jms.Broker;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Report;

/** One run's way to the broker. A message takes effect when the listener has handled it. */
public final class BrokerDependency implements Dependency {
  private final FaultyLink link;

  public BrokerDependency(int brokerPort, Faults faults) {
    link = new FaultyLink(brokerPort, faults);
  }

  @Override
  public List<String> addresses() {
    return List.of("tcp://" + link.port.address() + Broker.PATIENT);
  }

  @Override
  public Map<String, String> placeholders() {
    return Map.of();
  }

  @Override
  public Records records(Report report) {
    List<Origin> handled =
        report.executions.stream()
            .filter(each -> each.kind == Kind.DELIVERY && each.returned())
            .flatMap(delivery -> Origin.in(delivery.answer).stream())
            .toList();
    return new Records(handled, true, List.of(), false);
  }

  @Override
  public void close() throws IOException {
    link.close();
  }
}
