package dev.resilience.agent.peers;

import static java.net.InetSocketAddress.createUnresolved;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PeersTest {
  @Test
  void aCrawlerNeitherGrowsTheTableNorDisplacesABusyPeer() {
    Peers peers = new Peers(20);
    peers.use(createUnresolved("DB.internal", 5432)).connects.add(5);
    for (int i = 0; i < 1000; i++) {
      peers.use(createUnresolved("site" + i, 80));
      assertThat(peers.all().size()).isLessThanOrEqualTo(20);
      if (i % 100 == 99) {
        peers.tick();
      }
    }
    peers.use(createUnresolved("new.internal", 389));

    assertThat(peers.list())
        .extracting(peer -> peer.target)
        .contains("db.internal:5432", "new.internal:389");
    assertThat(peers.hasLeftSomeOut()).isTrue();
  }
}
