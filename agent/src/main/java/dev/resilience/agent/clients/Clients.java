package dev.resilience.agent.clients;

import dev.resilience.agent.clients.addresses.Addresses;
import dev.resilience.agent.clients.apache.Apache;
import dev.resilience.agent.clients.blocking.Blocking;
import dev.resilience.agent.clients.consumers.Consumers;
import dev.resilience.agent.clients.grpc.Grpc;
import dev.resilience.agent.clients.interrupts.InterruptPoints;
import dev.resilience.agent.clients.jdbc.Jdbc;
import dev.resilience.agent.clients.jdkhttp.JdkHttp;
import dev.resilience.agent.clients.method.MethodPointcut;
import dev.resilience.agent.clients.method.ObjectPools;
import dev.resilience.agent.clients.okhttp.OkHttp;
import dev.resilience.agent.clients.periodic.PeriodicTasks;
import dev.resilience.agent.clients.servlet.Servlets;
import dev.resilience.agent.clients.urlconnection.UrlConnections;
import dev.resilience.agent.clients.webclient.WebClients;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.ArrayList;
import java.util.List;

/** The list of supported clients. Only what the rules need is woven. */
public final class Clients {
  /** Whether the last list left out JDBC, which it would need if there were message consumers. */
  private static volatile boolean awaitsConsumers;

  private Clients() {}

  /** Whether {@link #pointcuts} would now give more for the same rules. */
  public static boolean areOutdated() {
    return awaitsConsumers && Consumers.arePresent();
  }

  public static List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    List<Pointcut> all = new ArrayList<>();
    if (!rules.of(Kinds.METHOD).isEmpty()) {
      all.add(new MethodPointcut(rules, events));
      all.add(ObjectPools.pointcut());
    }
    if (!rules.all.isEmpty()) {
      all.add(PeriodicTasks.pointcut());
    }
    // A method that times out is best stopped by the client that it is blocked in.
    if (!rules.of(Kinds.HTTP).isEmpty() || rules.stopsMethods) {
      all.add(Apache.pointcut());
      all.add(JdkHttp.pointcut());
      all.add(OkHttp.pointcut());
      all.add(UrlConnections.pointcut());
      all.add(WebClients.pointcut());
    }
    if (rules.stopsCalls) {
      all.add(Addresses.pointcut());
    }
    if (!rules.of(Kinds.GRPC).isEmpty()) {
      all.add(Grpc.pointcut());
    }
    if (!rules.of(Kinds.HTTP).isEmpty()) {
      all.add(new RenamedClients(events));
    }
    boolean needsJdbc =
        !rules.of(Kinds.JDBC).isEmpty()
            || rules.stopsMethods
            || rules.followsTransactionsWithoutConsumers
            || (rules.followsTransactions && Consumers.arePresent());
    awaitsConsumers = !needsJdbc && rules.followsTransactions;
    if (needsJdbc) {
      all.addAll(Jdbc.pointcuts(rules));
    }
    if (!rules.of(Kinds.INBOUND).isEmpty()) {
      all.add(Servlets.pointcut());
    }
    if (rules.all.size() > rules.of(Kinds.INBOUND).size()) {
      all.add(new Consumers());
    }
    // A breaker may stop an HTTP probe early, even where the rule has no timeout.
    if (rules.stopsCalls || !rules.of(Kinds.HTTP).isEmpty()) {
      all.add(Blocking.pointcut());
      all.add(InterruptPoints.pointcut());
    }
    return all;
  }
}
