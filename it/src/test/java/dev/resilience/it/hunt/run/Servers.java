package dev.resilience.it.hunt.run;

import dev.resilience.it.harness.App;
import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.servers.Databases;
import dev.resilience.it.hunt.servers.StoreServers;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import legacy.hunt.jms.Broker;

/**
 * What all runs share: the databases, the stores, and a JVM without the agent that also holds the
 * broker.
 */
final class Servers implements AutoCloseable {
  final Databases databases = new Databases();
  final StoreServers stores = new StoreServers();
  final App plain = ApplicationJvm.start(App.plain());
  final int brokerPort = plain.call(Broker.class, "start").number();

  Servers() throws SQLException {}

  List<Run> prepare(List<Scenario> scenarios, App app) throws Exception {
    List<Run> runs = new ArrayList<>();
    for (Scenario scenario : scenarios) {
      runs.add(new Run(scenario, app, this));
    }
    return runs;
  }

  @Override
  public void close() throws Exception {
    try (databases) {
      stores.stopAll();
    } finally {
      plain.close();
    }
  }
}
