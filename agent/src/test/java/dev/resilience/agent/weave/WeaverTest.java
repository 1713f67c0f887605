package dev.resilience.agent.weave;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.ClassFiles;
import dev.resilience.agent.boot.Hooks;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.runtime.Environment;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.IllegalClassFormatException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WeaverTest {
  /** Has, for each retransformation, whether the class came out woven. */
  private final List<Boolean> woven = new ArrayList<>();

  private ClassFileTransformer transformer;
  private Weaver weaver;
  private boolean heapIsFull;
  private long now;

  @BeforeEach
  void install() throws IOException, ReflectiveOperationException {
    Access.obtain(ByteBuddyAgent.install());
    Hooks.define();
    Object jvm =
        Proxy.newProxyInstance(
            null,
            new Class<?>[] {Instrumentation.class},
            (proxy, method, arguments) -> answer(method, arguments));
    weaver = new Weaver((Instrumentation) jvm, new Rulebook(new Environment(() -> now)));
    weaver.install();
  }

  @AfterEach
  void uninstall() {
    weaver.uninstall();
  }

  /** Plays a JVM with one class, which keeps its own bytecode when a transformer fails. */
  private Object answer(Method method, Object[] arguments)
      throws IOException, IllegalClassFormatException {
    if (method.getName().equals("addTransformer")) {
      transformer = (ClassFileTransformer) arguments[0];
    } else if (method.getName().equals("retransformClasses")) {
      byte[] file = ClassFiles.read(null, "java.net.Socket");
      woven.add(
          !heapIsFull
              && transformer.transform(null, "java/net/Socket", Socket.class, null, file) != null);
    }
    return method.getName().equals("getAllLoadedClasses") ? new Class<?>[] {Socket.class} : true;
  }

  private static Pointcut onSocket(String method) {
    return new NamedMethods(method).add("java.net.Socket", site -> Adapter.NONE, method);
  }

  private void searchLater() {
    now += Duration.ofMinutes(1).toNanos();
    weaver.catchUp();
  }

  @Test
  void aClassThatAFullHeapLeftUnwovenInAReloadIsWovenOnceThereIsRoom() {
    weaver.apply(List.of(onSocket("close")));
    heapIsFull = true;
    weaver.apply(List.of(onSocket("close"), onSocket("connect")));
    searchLater();
    heapIsFull = false;
    searchLater();
    searchLater();

    assertThat(woven).containsExactly(true, false, false, true);
  }

  @Test
  void aClassInWhichNothingIsSelectedIsNotOfferedAgain() {
    weaver.apply(List.of(onSocket("noSuchMethod")));
    searchLater();

    assertThat(woven).containsExactly(false);
  }
}
