package dev.resilience.agent.clients.consumers.jms;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.clients.consumers.Broker;
import dev.resilience.agent.clients.consumers.ConsumerPause;
import dev.resilience.agent.clients.consumers.MessageInHand;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.PatientCaller;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** Stands between a consumer and its listener, which may be a lambda and so cannot be woven. */
final class WaitingListener implements InvocationHandler {
  private final Object consumer;
  private final Object listener;
  private final ConsumerPause pause;

  private WaitingListener(Environment environment, Object consumer, Object listener) {
    this.consumer = consumer;
    this.listener = listener;
    this.pause = new ConsumerPause(environment, Broker.JMS.consumerName);
  }

  /** A consumer that wraps another passes the listener on, and the innermost one counts. */
  static Object wrap(Environment environment, Class<?> api, Object consumer, Object listener) {
    WaitingListener handler = new WaitingListener(environment, consumer, unwrap(listener));
    return Privileged.get(
        () -> Proxy.newProxyInstance(api.getClassLoader(), new Class<?>[] {api}, handler));
  }

  /** Returns the application's own listener. */
  static Object unwrap(Object listener) {
    Object handler =
        Proxy.isProxyClass(listener.getClass())
            ? Privileged.get(() -> Proxy.getInvocationHandler(listener))
            : null;
    return handler instanceof WaitingListener ? ((WaitingListener) handler).listener : listener;
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals("equals")) {
      return proxy == arguments[0];
    }
    MessageInHand previous = MessageInHand.current();
    if (method.getName().equals("onMessage") && !(previous instanceof JmsMessage)) {
      // Even after a stop the listener gets its message, which the provider is about to
      // acknowledge.
      pause.await(Environment.NEVER, this::isStopping);
      MessageInHand message = new JmsMessage(pause, arguments[0], this::isStopping);
      message.waitEnded();
      PatientCaller.replace(message);
    }
    try {
      return method.invoke(listener, arguments);
    } catch (InvocationTargetException thrown) {
      throw thrown.getTargetException();
    } finally {
      PatientCaller.replace(previous);
    }
  }

  private boolean isStopping() {
    return StopsInProgress.appliesTo(consumer, pause.environment.now())
        || !Broker.JMS.isOpen(consumer);
  }
}
