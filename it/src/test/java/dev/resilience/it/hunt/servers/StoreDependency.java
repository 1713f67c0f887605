package dev.resilience.it.hunt.servers;

import dev.resilience.it.kinds.StoreServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import legacy.hunt.model.Report;
import legacy.hunt.model.Store;

/** One run's way to a store. A write takes effect each time that the server stores its id. */
public final class StoreDependency implements Dependency {
  private final StoreServer server;
  private final int run;
  private final FaultyLink link;

  public StoreDependency(StoreServer server, int run, Faults faults) {
    this.server = server;
    this.run = run;
    link = new FaultyLink(server.port(), faults);
  }

  @Override
  public List<String> addresses() {
    return List.of(String.valueOf(link.port.number()));
  }

  @Override
  public Map<String, String> placeholders() {
    return Map.of("<store>", link.port.address());
  }

  @Override
  public Records records(Report report) throws Exception {
    List<String> ids;
    synchronized (server) {
      ids = server.stored();
    }
    List<Origin> stored =
        ids.stream()
            .filter(id -> id.startsWith(Store.prefixOf(run)))
            .flatMap(id -> Origin.in(id).stream())
            .toList();
    return new Records(stored, false, List.of(), false);
  }

  @Override
  public void close() throws IOException {
    link.close();
  }
}
