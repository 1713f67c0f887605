package dev.resilience.agent.clients.ldap;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;

/** Says where to weave for {@code ldap} rules. */
public final class Ldap implements Client {
  private static final String PROVIDER = "com.sun.jndi.ldap.";

  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.of(Kinds.LDAP).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    return Collections.singletonList(
        new NamedMethods("ldap")
            .add(PROVIDER + "LdapCtx", Connecting::adapter, "connect(Z)")
            .add(PROVIDER + "LdapCtx", Connecting::bindingAgain, "ensureOpen(Z)")
            .add(PROVIDER + "LdapCtx", Replacing::adapter, "c_rebind")
            .add(PROVIDER + "LdapCtx", Enumerations::nextBatch, "getSearchReply")
            .add(
                PROVIDER + "LdapClient",
                Request::adapter,
                "search",
                "compare",
                "add",
                "modify",
                "moddn",
                "delete",
                "extendedOp")
            .add(PROVIDER + "LdapClient", Connections::closing, "close")
            .add(
                PROVIDER + "Connection",
                Connections::writing,
                "writeRequest(Lcom/sun/jndi/ldap/BerEncoder;IZI)")
            .add(PROVIDER + "Connection", Connections::waiting, "readReply")
            .add(
                PROVIDER + "AbstractLdapNamingEnumeration",
                Enumerations::stepping,
                "hasMore",
                "next",
                "hasMoreElements",
                "nextElement")
            .add(
                PROVIDER + "ext.StartTlsResponseImpl",
                TlsStep::adapter,
                "negotiate(Ljavax/net/ssl/SSLSocketFactory;)",
                "close"));
  }

  @Override
  public List<String> foldersToInitialize(ActiveRules rules) {
    return Collections.singletonList("clients/ldap");
  }
}
