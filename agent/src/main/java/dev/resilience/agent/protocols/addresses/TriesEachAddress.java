package dev.resilience.agent.protocols.addresses;

import java.net.InetAddress;
import java.util.List;

/** A call whose client goes on to the host's next address when a connect times out. */
public interface TriesEachAddress {
  /** Notes the addresses that the client is about to try. */
  void willTry(List<InetAddress> inOrder);

  /** Those addresses, or none if the client has not said. */
  List<InetAddress> addresses();
}
