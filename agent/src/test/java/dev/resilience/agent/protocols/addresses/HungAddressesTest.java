package dev.resilience.agent.protocols.addresses;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The addresses are only compared. Nothing connects to them. */
class HungAddressesTest {
  private final InetAddress first = InetAddress.getByName("127.0.1.1");
  private final InetAddress second = InetAddress.getByName("127.0.1.2");
  private final InetAddress version6 = InetAddress.getAllByName("::1")[0];

  HungAddressesTest() throws UnknownHostException {}

  @AfterEach
  void forgetThem() {
    HungAddresses.answered(first);
    HungAddresses.answered(second);
  }

  @Test
  void theAddressThatHungMostLatelyComesLastUntilItAnswers() {
    HungAddresses.hung(second);
    HungAddresses.hung(first);
    assertThat(HungAddresses.hungLast(Arrays.asList(first, second, version6)))
        .containsExactly(version6, second, first);
    HungAddresses.answered(first);
    assertThat(HungAddresses.hungLast(Arrays.asList(first, second, version6)))
        .containsExactly(first, version6, second);
  }

  @Test
  void aCallerThatUsesOnlyTheFirstAddressKeepsItsFamily() {
    HungAddresses.hung(first);
    assertThat(HungAddresses.bestFirst(new InetAddress[] {first, version6}))
        .containsExactly(first, version6);
    assertThat(HungAddresses.bestFirst(new InetAddress[] {first, version6, second}))
        .containsExactly(second, version6, first);
  }

  @Test
  void theUsualAddressGetsItsPlaceBackIfItsStandInRefuses() {
    HungAddresses.hung(first);
    assertThat(HungAddresses.bestFirst(new InetAddress[] {first, second})).startsWith(second);
    HungAddresses.refused(second);
    assertThat(HungAddresses.bestFirst(new InetAddress[] {first, second})).startsWith(first);
  }
}
