package dev.resilience.agent.guard.scenario;

import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.PatientCaller;

/** A message consumer that may wait for as long as it takes. */
abstract class FakeConsumer extends PatientCaller {
  @Override
  public String nameOn(Thread thread) {
    return "a consumer";
  }

  @Override
  public boolean mayBeKept() {
    return true;
  }

  @Override
  public boolean transactionAllowsWait() {
    return true;
  }

  @Override
  public boolean wasHandedBackAt(GuardView guard) {
    return false;
  }

  @Override
  public Object workId() {
    return null;
  }
}
