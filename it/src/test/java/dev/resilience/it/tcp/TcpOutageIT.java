package dev.resilience.it.tcp;

import dev.resilience.it.harness.Launch;
import dev.resilience.it.kinds.OutageSuite;
import dev.resilience.it.kinds.StoreServer;
import java.util.List;
import legacy.tcp.LineStore;
import org.junit.jupiter.api.AutoClose;

class TcpOutageIT extends OutageSuite {
  @AutoClose private final LineServer server = new LineServer();

  @Override
  protected StoreServer server() {
    return server;
  }

  @Override
  protected String clientClass() {
    return LineStore.class.getName();
  }

  @Override
  protected String selector() {
    return "tcp: \"*\"";
  }

  @Override
  protected String selector(List<String> servers, String timeout) {
    return "tcp: [\"" + String.join("\", \"", servers) + "\"]\nidleTimeout: " + timeout;
  }

  @Override
  protected Launch withLibraries(Launch launch) {
    return launch;
  }
}
