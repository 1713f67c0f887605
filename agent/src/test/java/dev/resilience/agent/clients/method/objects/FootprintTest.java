package dev.resilience.agent.clients.method.objects;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.boot.Access;
import java.lang.ref.WeakReference;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class FootprintTest {
  private static final int MEGABYTE = 1 << 20;
  private static final long LIMIT = 64L * MEGABYTE;

  @BeforeAll
  static void obtainAccess() throws ReflectiveOperationException {
    Access.obtain(ByteBuddyAgent.install());
  }

  private record Holder(Object held) {}

  @Test
  void aMegabyteIsFoundWhereverItIsHeld() {
    Object deep = new byte[MEGABYTE];
    for (int level = 0; level < 50; level++) {
      deep = new Holder(deep);
    }
    for (Object answer :
        List.of(
            deep,
            Map.of("a", Optional.of(new long[MEGABYTE / 8])),
            "\u20ac".repeat(MEGABYTE / 2),
            BigInteger.ONE.shiftLeft(8 * MEGABYTE),
            new Holder(ByteBuffer.allocateDirect(MEGABYTE)))) {
      assertThat(Footprint.of(answer, LIMIT)).isBetween(1L * MEGABYTE, MEGABYTE + 10_000L);
    }
  }

  @Test
  void whatIsSharedCountsOnceAndWhatIsHeldWeaklyNotAtAll() {
    byte[] shared = new byte[MEGABYTE];
    List<Object> circle = new ArrayList<>(Collections.nCopies(100, shared));
    circle.add(circle);

    assertThat(Footprint.of(circle, LIMIT)).isBetween(1L * MEGABYTE, MEGABYTE + 10_000L);
    assertThat(Footprint.of(new WeakReference<>(shared), LIMIT)).isLessThan(100);
  }

  @Test
  void tooManyBytesOrObjectsAreTooLarge() {
    assertThat(Footprint.of(new byte[MEGABYTE], MEGABYTE)).isEqualTo(Footprint.TOO_LARGE);
    assertThat(Footprint.of(Stream.generate(Object::new).limit(100_001).toList(), LIMIT))
        .isEqualTo(Footprint.TOO_LARGE);
  }
}
