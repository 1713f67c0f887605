package dev.resilience.agent.clients;

import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.ClassFilter;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Relocation;
import dev.resilience.agent.weave.Selection;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;

/** Weaves nothing. It warns of a shaded copy of a client that no {@code http} rule can reach. */
final class RenamedClients implements Client {
  /** Each client's own package, and the rest of the name of a class that it has. */
  private static final String[][] CLIENTS = {
    {"org.apache.http", ".impl.client.InternalHttpClient"},
    {"org.apache.http", ".impl.nio.client.InternalHttpAsyncClient"},
    {"org.apache.hc.client5.http", ".impl.classic.InternalHttpClient"},
    {"org.apache.hc.client5.http", ".impl.async.InternalHttpAsyncClient"},
    {"okhttp3", ".internal.http.RetryAndFollowUpInterceptor"}
  };

  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.of(Kinds.HTTP).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    return Collections.singletonList(new Search(events));
  }

  static final class Search implements Pointcut {
    private final Events events;

    Search(Events events) {
      this.events = events;
    }

    @Override
    public String key() {
      return "renamed clients";
    }

    @Override
    public boolean giveClues(ClassFilter classFilter) {
      for (String[] client : CLIENTS) {
        classFilter.addClass(client[1]);
      }
      return true;
    }

    @Override
    public boolean mayMatch(ClassShape type) {
      for (String[] client : CLIENTS) {
        if (isRenamed(type.name, client[0], client[1])) {
          return true;
        }
      }
      return false;
    }

    @Override
    public void select(ClassShape type, Selection selection) {
      events.warnOfNoEffect(
          type.name
              + " belongs to a renamed copy of an HTTP client, which http rules do not cover;"
              + " name the code that calls it in a method rule");
    }
  }

  private static boolean isRenamed(String className, String home, String ending) {
    return className.endsWith(ending) && !Relocation.originalName(className).equals(home + ending);
  }
}
