package dev.resilience.agent.guard.drive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.spi.BlockedSocket.Use;
import dev.resilience.agent.spi.ThreadSockets;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Tokens are reached by reflection, since their superclass exists only once it is defined. */
class SocketUseTest {
  @BeforeAll
  static void defineTokenClass() throws ClassNotFoundException {
    Class.forName("dev.resilience.agent.guard.scenario.Advice");
  }

  @Test
  void anOperationWhoseExitOverflowedTheStackDoesNotHideTheNext() throws Exception {
    Object sockets =
        Class.forName("dev.resilience.agent.guard.drive.SocketUse")
            .getDeclaredConstructors()[0]
            .newInstance(FrameStack.current(), null);
    Object first = enter(sockets);
    assertThat(enter(sockets)).as("a part of the first").isNull();

    first.getClass().getField("left").setBoolean(first, true);

    assertThat(enter(sockets)).isNotNull();
    FrameStack.current().socket.leave();
  }

  private static Object enter(Object sockets) throws ReflectiveOperationException {
    ThreadSockets.Describer unused = (socket, peer) -> null;
    return ThreadSockets.class
        .getMethod(
            "enter",
            ThreadSockets.Describer.class,
            Object.class,
            Object.class,
            Use.class,
            int.class)
        .invoke(sockets, unused, new Object(), null, Use.READ, 0);
  }
}
