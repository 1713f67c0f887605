package dev.resilience.agent.clients.method.select;

import dev.resilience.agent.clients.results.ResultTypes;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.rules.Rule;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The methods whose calling convention or result the agent cannot follow, and what it says of each.
 */
public final class NotFollowed {
  /** A name that ends in a dot stands for a package. Subtypes of each count too. */
  private static final List<String> LATER_RESULTS =
      Arrays.asList(
          "java.util.concurrent.Future",
          "java.util.concurrent.FutureTask",
          "java.util.concurrent.RunnableFuture",
          "java.util.concurrent.ScheduledFuture",
          "java.util.concurrent.ForkJoinTask",
          "java.util.concurrent.CompletableFuture",
          "java.util.concurrent.CompletionStage",
          "java.util.concurrent.Flow$Publisher",
          "java.util.stream.Stream",
          "java.util.stream.IntStream",
          "java.util.stream.LongStream",
          "java.util.stream.DoubleStream",
          "org.reactivestreams.Publisher",
          "io.reactivex.",
          "rx.",
          "io.smallrye.mutiny.",
          "io.vertx.core.Future",
          "kotlinx.coroutines.Job",
          "kotlinx.coroutines.flow.Flow",
          "scala.concurrent.Future",
          "com.twitter.util.Future",
          "retrofit2.Call");

  private static final List<String> KAFKA_SENDERS =
      Arrays.asList(
          "org.apache.kafka.clients.producer.Producer",
          "org.springframework.kafka.core.KafkaOperations");

  /** The names of the parameter types through which a method may report after it has returned. */
  private static final Pattern CALLBACK =
      Pattern.compile(".*(Callback|Consumer|Handler|Listener|Observer|Subscriber|Future)");

  /**
   * The names of the methods that only store such a parameter, or have used it when they return.
   */
  private static final Pattern NO_CALL_BACK =
      Pattern.compile("(add|set|remove|register|forEach).*");

  private NotFollowed() {}

  /** Why the rule does not act on a method of this class at all, or null if it does. */
  static @Nullable String whyLeftAlone(Rule rule, ClassShape type, MethodShape method) {
    // A rejection here would drop a coroutine in the middle of its work.
    if (method.descriptor.endsWith("Continuation;)Lkotlin/coroutines/Continuation;")
        || method.signature().equals("invokeSuspend(Ljava/lang/Object;)")
        || method.signature().equals("resumeWith(Ljava/lang/Object;)")) {
      return "makes or resumes a Kotlin coroutine, so it is not guarded;"
          + " name the suspend function instead";
    }
    if (!rule.rejectBuffered
        && (method.name.equals("send") || method.name.equals("sendDefault"))
        && KAFKA_SENDERS.stream().anyMatch(type::isA)) {
      return "buffers what it sends and delivers that by itself, so it is not guarded;"
          + " 'rejectBuffered: true' lets the rule drop such sends";
    }
    return null;
  }

  /** What to say of a method whose signature shows an outcome that is not followed, or null. */
  public static @Nullable String laterResult(ClassShape declaring, MethodShape method) {
    String returned = method.returnType();
    if (returned.equals("void")) {
      return callback(method);
    }
    boolean isClass = returned.indexOf('.') >= 0 && !returned.endsWith("[]");
    return isClass
            && !ResultTypes.include(method)
            && !ResultTypes.returnsOwnFuture(declaring, method)
            && comesLater(declaring.supertype(returned))
        ? saysReturns(returned)
        : null;
  }

  /**
   * What to say of a rule for a method whose class of futures the agent cannot make. Returns null
   * if the rule has nothing that would need another future.
   */
  public static @Nullable String leftOffOwnFuture(Rule rule, MethodShape method) {
    if (!ResultTypes.needsFutureOfOurs(rule)) {
      return null;
    }
    return "returns a "
        + method.returnType()
        + ", which the agent cannot make, so its failures and timeouts are counted, but once the"
        + " method has returned there is no retry, hedge or fallback, and a timeout does not end"
        + " its caller's wait; name the code that does the work for those";
  }

  /** Whether a result of this type stands for work that may end after its method has returned. */
  public static boolean comesLater(ClassShape result) {
    for (ClassShape type : result.hierarchy()) {
      for (String later : LATER_RESULTS) {
        if (later.endsWith(".") ? type.name.startsWith(later) : type.name.equals(later)) {
          return true;
        }
      }
    }
    return false;
  }

  /** What to say of a method that returns such a result. */
  public static String saysReturns(String result) {
    return "returns a "
        + result
        + ", whose outcome the agent cannot follow, so the rule covers only the time until"
        + " it returns and lastGood is left off; name the code that does the work instead";
  }

  private static @Nullable String callback(MethodShape method) {
    for (String parameter : method.parameterTypes()) {
      if (CALLBACK.matcher(parameter).matches() && !NO_CALL_BACK.matcher(method.name).matches()) {
        return "takes a "
            + parameter
            + ", which the agent cannot follow, so the rule covers only the time until it returns;"
            + " if it calls back later, name the code that does the work instead";
      }
    }
    return null;
  }
}
