package dev.resilience.agent.clients.method.fallback;

import dev.resilience.agent.clients.method.objects.ByName;
import dev.resilience.agent.clients.method.objects.Footprint;
import dev.resilience.agent.clients.method.objects.OneShot;
import dev.resilience.agent.clients.results.PublisherType;
import dev.resilience.agent.clients.results.ResultTypes;
import dev.resilience.agent.runtime.LastGood;
import dev.resilience.agent.runtime.LastGoodBudget;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The fallbacks of one woven method: {@code value}, {@code method} and {@code lastGood}. */
public final class MethodFallbacks {
  /** Kept with the woven class, whose loader is the parent. */
  private static final ClassValue<Map<List<Path>, ClassLoader>> JAR_LOADERS =
      new ClassValue<Map<List<Path>, ClassLoader>>() {
        @Override
        protected Map<List<Path>, ClassLoader> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private static final String TOO_LARGE =
      "takes more than a 32nd of the heap, or refers to more than 100,000 objects";

  /**
   * After this many answers in a row that were too large, measuring rests for {@link #REST_FACTOR}
   * times as long as it last took. So such a method spends little of its time being measured.
   */
  private static final int PATIENCE = 10;

  private static final int REST_FACTOR = 50;

  private final AtomicInteger tooLargeInARow = new AtomicInteger();
  private volatile long restUntil;

  private final Site site;
  private final @Nullable PublisherType publisher;
  private final LastGood answers = new LastGood();
  private final WeakIdentityMap<FallbackSettings, FallbackMethod> substitutes =
      new WeakIdentityMap<>();

  public MethodFallbacks(Site site) {
    this.site = site;
    this.publisher = ResultTypes.publisherOf(site.method);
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
          substitute((FallbackSettings.Method) fallback, receiverType);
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
      LastGood.Answer answer =
          key == null ? null : answers.get(key, now(), (FallbackSettings.LastGood) fallback);
      KeptAnswer kept = answer == null ? null : (KeptAnswer) answer.value;
      if (kept != null && !kept.isAsGiven()) {
        call.warnOnce("lastGood gives no answer of " + site + " that has since been changed");
        return null;
      }
      return kept == null ? null : CompletableFuture.completedFuture(kept.copy());
    }
    FallbackMethod substitute;
    try {
      if (fallback instanceof FallbackSettings.Value) {
        return CompletableFuture.completedFuture(constant((FallbackSettings.Value) fallback));
      }
      Object receiver = call.receiver();
      substitute =
          substitute(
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
    return substitute.call(call);
  }

  public void remember(CallView call, @Nullable Object key, @Nullable Object result) {
    FallbackSettings.LastGood settings = LastGood.settingsOf(call.rule());
    if (settings == null) {
      return;
    }
    if (key == null) {
      call.warnOnce(
          "lastGood keeps no answer of "
              + site
              + " for arguments that have no equals and hashCode of their own");
    } else {
      String refusal = tryToKeep(key, result, settings);
      if (refusal != null) {
        call.warnOnce("lastGood keeps no answer of " + site + " that " + refusal);
        answers.forget(key);
      }
    }
  }

  /** Returns null if the answer is kept, and otherwise the reason, for the log. */
  private @Nullable String tryToKeep(
      Object key, @Nullable Object result, FallbackSettings.LastGood settings) {
    long began = now();
    if (began < restUntil) {
      return TOO_LARGE;
    }
    try {
      if (KeptAnswer.isUsableOnce(result)) {
        return "can be used only once";
      }
      // Measured first, so that an answer that is too large is not copied.
      long size = Footprint.of(new Object[] {key, result}, LastGoodBudget.SHARED.largestAnswer());
      if (size == Footprint.TOO_LARGE) {
        if (tooLargeInARow.incrementAndGet() >= PATIENCE) {
          restUntil = now() + REST_FACTOR * (now() - began);
        }
        return TOO_LARGE;
      }
      tooLargeInARow.set(0);
      answers.put(key, new LastGood.Answer(new KeptAnswer(result), now(), size), settings);
      return null;
    } catch (RuntimeException unreadable) {
      return "is being changed, or whose fields a module hides";
    } catch (OutOfMemoryError noRoomForTheCopy) {
      return TOO_LARGE;
    }
  }

  public void forget(@Nullable Object key) {
    if (key != null) {
      answers.forget(key);
    }
  }

  /** Null stands for an empty publisher: any Flux's, or a Mono's whose type has no empty value. */
  private @Nullable Object constant(FallbackSettings.Value value) {
    try {
      return value.empty && publisher != null && publisher.hasManyValues
          ? null
          : Constants.of(value, answerType());
    } catch (IllegalArgumentException e) {
      if (value.empty && publisher != null) {
        return null;
      }
      throw e;
    }
  }

  private long now() {
    return site.rulebook.environment.now();
  }

  private FallbackMethod substitute(FallbackSettings.Method fallback, Class<?> receiverType)
      throws ClassNotFoundException, NoSuchMethodException {
    FallbackMethod known = substitutes.get(fallback);
    if (known != null) {
      return known;
    }
    if (fallback.className != null) {
      return substitutes.putIfAbsent(fallback, substituteIn(load(fallback.className), fallback));
    }
    try {
      return substitutes.putIfAbsent(fallback, substituteIn(site.type(), fallback));
    } catch (NoSuchMethodException perhapsInSubclass) {
      return substituteIn(receiverType, fallback);
    }
  }

  private FallbackMethod substituteIn(Class<?> owner, FallbackSettings.Method fallback)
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

  /** What the method returns or, for a future or a publisher, what that holds. */
  private Class<?> answerType() {
    MethodType type = site.methodType();
    if (!ResultTypes.include(site.method)) {
      return type.returnType();
    }
    for (Method method : ByName.named(site.type(), site.name())) {
      if (Arrays.equals(method.getParameterTypes(), type.parameterArray())
          && method.getGenericReturnType() instanceof ParameterizedType) {
        Object held =
            ((ParameterizedType) method.getGenericReturnType()).getActualTypeArguments()[0];
        held = held instanceof ParameterizedType ? ((ParameterizedType) held).getRawType() : held;
        return held instanceof Class ? (Class<?>) held : Object.class;
      }
    }
    return Object.class;
  }
}
