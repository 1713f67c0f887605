package dev.resilience.agent.clients.ldap;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.protocols.transactions.TransactionFollowing;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Says where to weave for {@code ldap} rules, and to follow Spring LDAP's transactions. */
public final class Ldap implements Client {
  private static final String PROVIDER = "com.sun.jndi.ldap.";
  private static final String SPRING_TRANSACTION =
      "org.springframework.transaction.compensating.support.DefaultCompensatingTransactionOperationManager";

  @Override
  public boolean isNeeded(ActiveRules rules) {
    return rules.mayActOn(Kinds.LDAP) || TransactionFollowing.isNeeded(rules);
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    Pointcut transactions =
        new NamedMethods("Spring LDAP's transactions")
            .add(SPRING_TRANSACTION, site -> SpringTransactions.changing(site), "performOperation")
            .add(SPRING_TRANSACTION, site -> SpringTransactions.ending(site), "commit", "rollback");
    return rules.mayActOn(Kinds.LDAP)
        ? Arrays.asList(ofOperations(), transactions)
        : Collections.singletonList(transactions);
  }

  /** A method reference would load its class at once, which fails on a runtime without JNDI. */
  private static Pointcut ofOperations() {
    return new NamedMethods("ldap")
        .add(PROVIDER + "LdapCtx", site -> Connecting.adapter(site), "connect(Z)")
        .add(PROVIDER + "LdapCtx", site -> Connecting.bindingAgain(site), "ensureOpen(Z)")
        .add(PROVIDER + "LdapCtx", site -> WholeChange.rebinding(site), "c_rebind")
        .add(PROVIDER + "LdapCtx", site -> Enumerations.nextBatch(site), "getSearchReply")
        .add(
            PROVIDER + "LdapClient",
            site -> Request.adapter(site),
            "search",
            "compare",
            "add",
            "modify",
            "moddn",
            "delete",
            "extendedOp")
        .add(PROVIDER + "LdapClient", site -> Connections.binding(site), "authenticate")
        .add(PROVIDER + "LdapClient", site -> Connections.closing(site), "close")
        .add(
            PROVIDER + "Connection",
            site -> Connections.writing(site),
            "writeRequest(Lcom/sun/jndi/ldap/BerEncoder;IZI)")
        .add(PROVIDER + "Connection", site -> Connections.waiting(site), "readReply")
        .add(
            PROVIDER + "AbstractLdapNamingEnumeration",
            site -> Enumerations.stepping(site),
            "hasMore",
            "next",
            "hasMoreElements",
            "nextElement")
        .add(
            PROVIDER + "ext.StartTlsResponseImpl",
            site -> TlsStep.adapter(site),
            "negotiate(Ljavax/net/ssl/SSLSocketFactory;)",
            "close");
  }
}
