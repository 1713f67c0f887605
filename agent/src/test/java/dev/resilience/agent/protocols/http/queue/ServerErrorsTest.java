package dev.resilience.agent.protocols.http.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ServerErrorsTest {
  private static final int A_MINUTE = 61;

  private final ServerErrors target = new ServerErrors();

  /** Answers a request with a 500 once a second, and counts the tries until it is set aside. */
  private int triesOfBadRequest() {
    int tries = 1;
    while (!target.givesUp(tries, TimeUnit.SECONDS.toNanos(tries - 1))) {
      tries++;
    }
    return tries;
  }

  private void learn() {
    target.delivered();
    assertThat(triesOfBadRequest()).isEqualTo(A_MINUTE);
    target.delivered();
  }

  @Test
  void aTargetThatHasAnsweredOneBadRequestWith500CostsLaterOnesThreeTries() {
    learn();
    assertThat(triesOfBadRequest()).isEqualTo(3);
    target.delivered();
    assertThat(triesOfBadRequest()).isEqualTo(3);
  }

  @Test
  void theSecondFailingRequestInARowGetsItsMinute() {
    learn();
    assertThat(triesOfBadRequest()).isEqualTo(3);
    assertThat(triesOfBadRequest()).isEqualTo(A_MINUTE);
  }

  @Test
  void aRequestThatMeetsAnOutageFirstGetsItsMinute() {
    learn();
    target.failedOtherwise();
    assertThat(triesOfBadRequest()).isEqualTo(A_MINUTE);
  }

  @Test
  void anOutageThatOutlastsOneRequestsMinuteTeachesNothing() {
    assertThat(triesOfBadRequest()).isEqualTo(A_MINUTE);
    assertThat(target.givesUp(1, 0)).isFalse();
    target.delivered();
    assertThat(triesOfBadRequest()).isEqualTo(A_MINUTE);
  }
}
