package dev.resilience.agent.clients.tally;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;

/** Says where to weave the tally library, and where each of its calls goes. */
public final class Tally implements Client {
  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.of(Kinds.TALLY).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    return Collections.singletonList(
        new NamedMethods("tally")
            .add("legacy.tally.Counters", Tally::adapter, "read", "readLater"));
  }

  private static Adapter adapter(Site site) {
    TallyRead read = new TallyRead(site);
    return site.name().equals("read")
        ? (receiver, arguments) ->
            Calls.get().blocking(route(site, arguments), read, receiver, arguments)
        : (receiver, arguments) ->
            Calls.get().async(route(site, arguments), read, receiver, arguments);
  }

  private static Route route(Site site, Object[] arguments) {
    String host = (String) arguments[0];
    int port = (Integer) arguments[1];
    String counter = (String) arguments[2];
    List<ActiveRule> matching =
        site.rulebook.current().matching(Kinds.TALLY, each -> each.matches(host, port, counter));
    return Route.of(matching, host + ":" + port, null);
  }
}
