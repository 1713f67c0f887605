package dev.resilience.agent.clients.method.fallback;

import dev.resilience.agent.clients.kotlin.ValueClass;
import dev.resilience.agent.clients.method.objects.ByName;
import dev.resilience.agent.clients.method.objects.OneShot;
import dev.resilience.agent.clients.results.HeldTypes;
import dev.resilience.agent.clients.results.PublisherType;
import dev.resilience.agent.clients.results.ResultTypes;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.MapPerClass;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.io.UncheckedIOException;
import java.lang.reflect.Type;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The fallbacks of one woven method: {@code value}, {@code method} and {@code lastGood}. */
public final class MethodFallbacks {
  /** Each loader is kept with the woven class, whose own loader is its parent. */
  private static final ClassValue<Map<List<Path>, ClassLoader>> JAR_LOADERS = new MapPerClass<>();

  public final LastGoodAnswers lastGood;

  private final Site site;
  private final @Nullable PublisherType publisher;
  private final WeakIdentityMap<FallbackSettings, FallbackMethod> found = new WeakIdentityMap<>();

  public MethodFallbacks(Site site) {
    this.site = site;
    this.lastGood = new LastGoodAnswers(site);
    this.publisher = PublisherType.of(site.method);
  }

  /** For the log: the rule's fallbacks that cannot work on this method, and why. */
  public List<String> problems(Rule rule, Class<?> receiverType) {
    List<String> problems = new ArrayList<>();
    for (FallbackSettings fallback : rule.fallback) {
      String intro = "cannot use its " + fallback.kind() + " fallback, which does not fit: ";
      try {
        if (fallback instanceof FallbackSettings.Value) {
          constant((FallbackSettings.Value) fallback);
        } else if (fallback instanceof FallbackSettings.Method) {
          find((FallbackSettings.Method) fallback, receiverType);
        }
      } catch (IllegalArgumentException e) {
        problems.add(intro + "the value is not a " + answerType().getTypeName());
      } catch (NoSuchMethodException e) {
        problems.add(intro + e.getMessage());
      } catch (ClassNotFoundException | LinkageError | TypeNotPresentException e) {
        problems.add(
            intro + "a class is missing (" + e.getMessage() + "); fallbackJars can supply it");
      }
    }
    return problems;
  }

  /** Null if the fallback has no answer, or does not fit, which has been logged. */
  public @Nullable CompletableFuture<?> start(
      CallView call, FallbackSettings fallback, @Nullable Object key) throws Throwable {
    if (fallback instanceof FallbackSettings.LastGood) {
      return lastGood.answer(call, key, (FallbackSettings.LastGood) fallback);
    }
    FallbackMethod method;
    try {
      if (fallback instanceof FallbackSettings.Value) {
        return CompletableFuture.completedFuture(constant((FallbackSettings.Value) fallback));
      }
      Object receiver = call.receiver();
      method =
          find(
              (FallbackSettings.Method) fallback,
              receiver == null ? site.type() : receiver.getClass());
    } catch (IllegalArgumentException | ReflectiveOperationException | LinkageError doesNotFit) {
      return null;
    }
    String usedUp = call.wasRejected() ? null : OneShot.among(call.arguments());
    if (usedUp != null) {
      call.warnOnce(
          "the method fallback answers only rejected calls of "
              + site
              + ", since an attempt may have used up "
              + usedUp
              + " among the arguments");
      return null;
    }
    return method.call(call);
  }

  /**
   * Returns null for an empty publisher: for any stream, and for a value type with no empty value.
   */
  private @Nullable Object constant(FallbackSettings.Value value) {
    PublisherType.Values values = publisher == null ? null : publisher.values;
    if (value.empty && values == PublisherType.Values.MANY) {
      return null;
    }
    try {
      Object constant = Constants.of(value, answerType());
      if (constant == null && publisher != null && publisher.needsValue) {
        throw new IllegalArgumentException();
      }
      return constant;
    } catch (IllegalArgumentException e) {
      if (value.empty && values == PublisherType.Values.AT_MOST_ONE) {
        return null;
      }
      throw e;
    }
  }

  private FallbackMethod find(FallbackSettings.Method fallback, Class<?> receiverType)
      throws ClassNotFoundException, NoSuchMethodException {
    FallbackMethod known = found.get(fallback);
    if (known != null) {
      return known;
    }
    if (fallback.className != null) {
      return found.putIfAbsent(fallback, findIn(load(fallback.className), fallback));
    }
    try {
      return found.putIfAbsent(fallback, findIn(site.type(), fallback));
    } catch (NoSuchMethodException perhapsInSubclass) {
      return findIn(receiverType, fallback);
    }
  }

  private FallbackMethod findIn(Class<?> owner, FallbackSettings.Method fallback)
      throws NoSuchMethodException {
    return new FallbackMethod(owner, fallback.methodName, site, answerType());
  }

  private Class<?> load(String className) throws ClassNotFoundException {
    ClassLoader application = site.type().getClassLoader();
    List<Path> jars = site.rulebook.current().fallbackJars;
    ClassLoader loader =
        jars.isEmpty()
            ? application
            : JAR_LOADERS
                .get(site.type())
                .computeIfAbsent(
                    jars,
                    key ->
                        new URLClassLoader(
                            jars.stream().map(MethodFallbacks::url).toArray(URL[]::new),
                            application));
    return ByName.load(className, loader == null ? ClassLoader.getSystemClassLoader() : loader);
  }

  private static URL url(Path jar) {
    try {
      return jar.toUri().toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What the method returns or, where its outcome comes later, the value that it then gives. */
  public Class<?> answerType() {
    if (!ResultTypes.include(site.method)) {
      return site.methodType().returnType();
    }
    Type held = HeldTypes.of(site);
    Class<?> type = HeldTypes.erased(held);
    if ((publisher != null && publisher.values == PublisherType.Values.NONE)
        || (site.method.isSuspending() && type.getName().equals("kotlin.Unit"))) {
      return void.class;
    }
    ValueClass valueClass = site.method.isSuspending() ? ValueClass.of(held) : null;
    return valueClass == null ? type : valueClass.content();
  }
}
