package dev.resilience.agent.clients.apache.v4;

import org.apache.http.nio.IOControl;

/** The flow control of a body that is not on a connection. */
class Detached implements IOControl {
  @Override
  public void requestInput() {}

  @Override
  public void suspendInput() {}

  @Override
  public void requestOutput() {}

  @Override
  public void suspendOutput() {}

  @Override
  public void shutdown() {}
}
