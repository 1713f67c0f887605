package dev.resilience.it.kinds;

import dev.resilience.it.harness.Relay;

/** A server that keeps running, behind a relay that has the outages for it. */
public abstract class RelayedServer implements StoreServer {
  protected abstract Relay relay();

  @Override
  public final int port() {
    return relay().port();
  }

  @Override
  public final void stop() {
    relay().down();
  }

  @Override
  public final void restart() {
    relay().up();
  }

  @Override
  public final void freeze() {
    relay().silence();
  }

  @Override
  public final void thaw() {
    relay().resume();
  }
}
