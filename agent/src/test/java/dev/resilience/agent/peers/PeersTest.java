package dev.resilience.agent.peers;

import static java.net.InetSocketAddress.createUnresolved;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.UnknownHostException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PeersTest {
  @ParameterizedTest
  @ValueSource(strings = {"::1", "fd00::", "fd00::1:0:0:5", "fd00:0:1:2:3:4:5:6", "10.0.0.1"})
  void anAddressIsSpeltAsPeopleWriteIt(String address) throws UnknownHostException {
    assertThat(Peers.digitsOf(InetAddress.getByName(address))).isEqualTo(address);
  }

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
