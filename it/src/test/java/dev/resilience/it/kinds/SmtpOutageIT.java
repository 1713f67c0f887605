package dev.resilience.it.kinds;

import dev.resilience.it.harness.Launch;
import legacy.stores.MailClient;
import org.junit.jupiter.api.AutoClose;

class SmtpOutageIT extends OutageSuite {
  @AutoClose private final StoreServer server = new MailServer();

  @Override
  protected StoreServer server() {
    return server;
  }

  @Override
  protected String clientClass() {
    return MailClient.class.getName();
  }

  @Override
  protected String selector() {
    return "smtp: \"*\"";
  }

  @Override
  protected Launch withLibraries(Launch launch) {
    return launch.libraries(SmtpIT.NEWEST);
  }
}
