package dev.resilience.agent.clients.method.select;

import dev.resilience.agent.clients.method.MethodOperation;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.rules.Rule;
import java.util.Arrays;
import java.util.List;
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

  private NotFollowed() {}

  /** Why the rule does not act on a method of this class at all, or null if it does. */
  static @Nullable String whyLeftAlone(Rule rule, ClassShape type, MethodShape method) {
    // Each resumption runs the method again, with zeros for its arguments.
    if (method.descriptor.contains("Lkotlin/coroutines/Continuation;)")
        || method.signature().equals("invokeSuspend(Ljava/lang/Object;)")
        || method.signature().equals("resumeWith(Ljava/lang/Object;)")) {
      return "belongs to a Kotlin suspend function, which is not guarded;"
          + " name a plain function that it calls";
    }
    if (!rule.rejectBuffered
        && (method.name.equals("send") || method.name.equals("sendDefault"))
        && KAFKA_SENDERS.stream().anyMatch(type::isA)) {
      return "buffers what it sends and delivers that by itself, so it is not guarded;"
          + " 'rejectBuffered: true' lets the rule drop such sends";
    }
    return null;
  }

  /** What to say of a method whose outcome comes later in a form that is not followed, or null. */
  public static @Nullable String laterResult(ClassShape declaring, MethodShape method) {
    String returned = method.returnType();
    if (MethodOperation.returnsFuture(method)
        || MethodOperation.returnsPublisher(method)
        || returned.indexOf('.') < 0
        || returned.endsWith("[]")) {
      return null;
    }
    for (ClassShape type : declaring.supertype(returned).hierarchy()) {
      for (String later : LATER_RESULTS) {
        if (later.endsWith(".") ? type.name.startsWith(later) : type.name.equals(later)) {
          return "returns a "
              + returned
              + ", whose outcome the agent cannot follow, so the rule covers only the time until"
              + " it returns and lastGood is left off; name the code that does the work instead";
        }
      }
    }
    return null;
  }
}
