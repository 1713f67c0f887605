package dev.resilience.it.kinds;

import dev.resilience.it.harness.Launch;
import legacy.stores.DirectoryClient;
import org.junit.jupiter.api.AutoClose;

class LdapOutageIT extends OutageSuite {
  @AutoClose private final StoreServer server = new Slapd();

  LdapOutageIT() throws Exception {}

  @Override
  protected StoreServer server() {
    return server;
  }

  @Override
  protected String clientClass() {
    return DirectoryClient.class.getName();
  }

  @Override
  protected String selector() {
    return "ldap: \"*\"";
  }

  @Override
  protected Launch withLibraries(Launch launch) {
    return launch;
  }
}
