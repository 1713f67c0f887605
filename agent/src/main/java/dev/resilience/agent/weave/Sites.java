package dev.resilience.agent.weave;

import dev.resilience.agent.spi.RulebookView;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Leads woven code from its site number to its adapter, and keeps the agent's faults from it. */
final class Sites extends ResilienceHook {
  private final RulebookView rulebook;

  /** Numbers below this belong to an agent that has been detached. */
  private final int first = newSite();

  /** Written under this object's monitor, and published again after each change. */
  private volatile @Nullable Site[] table = new Site[256];

  /** So that weaving a class again finds its sites, and their adapters, as they were. */
  private final WeakIdentityMap<Object, Map<String, Site>> byLoader = new WeakIdentityMap<>();

  Sites(RulebookView rulebook) {
    this.rulebook = rulebook;
  }

  Site siteFor(ClassShape type, Selection.Choice choice) {
    Map<String, Site> known =
        byLoader.putIfAbsent(type.loader == null ? this : type.loader, new ConcurrentHashMap<>());
    String key =
        type.name + " " + choice.method.name + choice.method.descriptor + choice.adapter.siteKey();
    Site site = known.get(key);
    if (site == null) {
      site = new Site(rulebook, type, choice.method, choice.adapter);
      add(site);
      known.put(key, site);
    }
    return site;
  }

  private synchronized void add(Site site) {
    int index = site.number - first;
    @Nullable Site[] next = index < table.length ? table : Arrays.copyOf(table, index * 2);
    next[index] = site;
    table = next;
  }

  /** Forgets the sites of classes that have been collected. */
  synchronized void expunge() {
    byLoader.expunge();
    @Nullable Site[] sites = table;
    for (int i = 0; i < sites.length; i++) {
      Site site = sites[i];
      if (site != null && site.isUnloaded()) {
        sites[i] = null;
      }
    }
  }

  void close() {
    for (Site site : table) {
      if (site != null) {
        site.close();
      }
    }
  }

  private @Nullable Site at(int number) {
    @Nullable Site[] sites = table;
    int index = number - first;
    return index >= 0 && index < sites.length ? sites[index] : null;
  }

  @Override
  protected boolean needsArguments(int number) {
    Site site = at(number);
    return site != null && site.wantsArguments();
  }

  @Override
  protected @Nullable ResilienceCall onEnter(
      int number, @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    Site site = at(number);
    if (site == null) {
      return null;
    }
    try {
      return site.enter(receiver, arguments);
    } catch (Throwable fault) {
      rulebook.environment.events.fault(site, fault);
      return null;
    }
  }
}
