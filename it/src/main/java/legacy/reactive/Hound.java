package legacy.reactive;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import reactor.blockhound.BlockHound;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** BlockHound, noting every blocking call on an event loop instead of failing it. */
public final class Hound {
  private static final Queue<String> CAUGHT = new ConcurrentLinkedQueue<>();

  private Hound() {}

  public static void install() {
    BlockHound.builder()
        .loadIntegrations()
        .blockingMethodCallback(
            method ->
                CAUGHT.add(method + " at " + Arrays.toString(new Throwable().getStackTrace())))
        .install();
  }

  /** Each with its stack. */
  public static List<String> caught() {
    return new ArrayList<>(CAUGHT);
  }

  public static void blockOnPurpose() {
    Mono.fromCallable(
            () -> {
              Thread.sleep(1);
              return "";
            })
        .subscribeOn(Schedulers.parallel())
        .block();
  }
}
