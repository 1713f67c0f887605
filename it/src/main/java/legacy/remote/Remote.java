package legacy.remote;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs each call that the test sends on a thread of its own. It talks over a socket, so standard
 * output and standard error stay the application's and the agent's.
 */
public final class Remote {
  private final Map<Long, Thread> running = new ConcurrentHashMap<>();
  private final ObjectOutputStream answers;

  private Remote(OutputStream out) throws IOException {
    answers = new ObjectOutputStream(new BufferedOutputStream(out));
    answers.flush();
  }

  /** The only argument is the test's loopback port. */
  public static void main(String[] args) throws ClassNotFoundException {
    try (Socket test = new Socket(java.net.Proxy.NO_PROXY)) {
      test.connect(
          new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0])));
      test.setTcpNoDelay(true);
      new Remote(test.getOutputStream()).serve(new ObjectInputStream(test.getInputStream()));
    } catch (IOException testIsGone) {
      Runtime.getRuntime().halt(2);
    }
  }

  private void serve(ObjectInputStream commands) throws IOException, ClassNotFoundException {
    while (true) {
      Command command = (Command) commands.readObject();
      switch (command.kind) {
        case CALL:
          Thread caller = new Thread(() -> run(command), "caller-" + command.id);
          caller.setDaemon(true);
          running.put(command.id, caller);
          caller.start();
          break;
        case INTERRUPT:
          Optional.ofNullable(running.get(command.id)).ifPresent(Thread::interrupt);
          break;
        case END_MAIN:
          return;
      }
    }
  }

  private void run(Command command) {
    Object value = null;
    Thrown thrown = null;
    long start = System.nanoTime();
    try {
      value = invoke(command);
    } catch (InvocationTargetException e) {
      thrown = new Thrown(Objects.requireNonNull(e.getCause()));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      thrown = new Thrown(new AssertionError("could not call " + command.method, e));
    }
    long nanos = System.nanoTime() - start;
    running.remove(command.id);
    if (value != null && !(value instanceof Serializable)) {
      value = value.toString();
    }
    send(new Answer(command.id, value, thrown, Thread.interrupted(), nanos));
  }

  private static @Nullable Object invoke(Command command) throws ReflectiveOperationException {
    Method method = find(command);
    Object[] arguments = command.arguments;
    for (int i = 0; i < arguments.length; i++) {
      if (method.getParameterTypes()[i] == String.class && arguments[i] != null) {
        arguments[i] = arguments[i].toString();
      }
    }
    return method.invoke(null, arguments);
  }

  private static Method find(Command command) throws ReflectiveOperationException {
    List<Method> found =
        Arrays.stream(Class.forName(command.className).getMethods())
            .filter(m -> m.getName().equals(command.method) && Modifier.isStatic(m.getModifiers()))
            .filter(m -> m.getParameterCount() == command.arguments.length)
            .collect(Collectors.toList());
    if (found.size() != 1) {
      throw new NoSuchMethodException(
          String.format(
              "%s has %d public static methods %s with %d parameters",
              command.className, found.size(), command.method, command.arguments.length));
    }
    return found.get(0);
  }

  private synchronized void send(Answer answer) {
    try {
      answers.writeObject(answer);
      answers.reset();
      answers.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
