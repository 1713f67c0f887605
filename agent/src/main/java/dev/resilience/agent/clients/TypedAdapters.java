package dev.resilience.agent.clients;

import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.MapPerClass;
import dev.resilience.agent.weave.Relocation;
import dev.resilience.agent.weave.Site;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * The adapters of one client that are compiled against it. They are linked, all or none, once for
 * each copy of the client that the application loads. A version that does not fit is left alone,
 * with one warning.
 */
public final class TypedAdapters implements Adapter.Factory {
  /** Kept by a class of the client, so that a redeployed application takes them along. */
  private static final ClassValue<Map<String, Adapter.Factory>> LINKED = new MapPerClass<>();

  private final String client;
  private final String anchor;
  private final String factory;
  private final List<String> shared;

  /**
   * Only names the classes, and loads none.
   *
   * @param client its name, for the log
   * @param anchor a class that every version of the client has
   * @param factory an {@link Adapter.Factory} with a public constructor, which throws if a private
   *     member is missing. Its package holds all the typed code, and sees only the public parts of
   *     the agent and of the client.
   * @param shared other packages of typed code that it uses, each with a dot at its end
   */
  public TypedAdapters(String client, String anchor, String factory, String... shared) {
    this.shared = Arrays.asList(shared);
    this.client = client;
    this.anchor = anchor;
    this.factory = factory;
  }

  @Override
  public String siteKey() {
    return factory;
  }

  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    Relocation relocation = Relocation.of(site.className);
    Adapter.Factory linked;
    try {
      Class<?> type = Class.forName(relocation.apply(anchor), false, site.type().getClassLoader());
      Map<String, Adapter.Factory> known = LINKED.get(type);
      linked = known.get(factory);
      if (linked == null) {
        Adapter.Factory made =
            new ClientLoader(type.getClassLoader(), factory, shared, relocation).link();
        Adapter.Factory first = known.putIfAbsent(factory, made);
        linked = first != null ? first : made;
      }
    } catch (ReflectiveOperationException | LinkageError | TypeNotPresentException e) {
      // A lack of room says nothing of the version, so the next call links again.
      Causes.rethrowLackOfRoom(e);
      Throwable reason = e instanceof InvocationTargetException ? e.getCause() : e;
      return leaveAlone(site, client, String.valueOf(reason));
    }
    return linked.create(site);
  }

  /** Warns that a client's version is unknown. That is no fault of the agent's. */
  public static Adapter leaveAlone(Site site, String client, String reason) {
    site.rulebook.environment.events.warnOfNoEffect(
        "this version of "
            + client
            + " is not supported, so its calls are not guarded ("
            + reason
            + ")");
    return Adapter.NONE;
  }
}
