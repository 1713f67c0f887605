package dev.resilience.it.bench;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.decorators.Decorators;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.timelimiter.TimeLimiter;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import javax.jms.Connection;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageListener;
import javax.jms.MessageProducer;
import javax.jms.Session;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

/**
 * The application of {@link OutageBenchmarkIT}. It makes one GET for each user's call or message,
 * either bare or through Resilience4j, and reports how long after it was due each was served.
 */
public final class OutageApplication {
  static final int PERIOD_MILLIS = 100;
  static final int PATIENCE_MILLIS = 10_000;

  /** In place of a delay: the call or message was never served. */
  static final long LOST = Long.MAX_VALUE;

  /** As many as Tomcat has. */
  private static final int REQUEST_THREADS = 200;

  private static final ExecutorService TIMED_CALLS = Executors.newCachedThreadPool();
  private static final ActiveMQConnectionFactory BROKER =
      new ActiveMQConnectionFactory("vm://outage?broker.persistent=false&broker.useJmx=false");

  private final Callable<?> get;
  private final long startEpochMillis;
  private final AtomicLongArray delays;

  private interface Sender {
    void send(int number) throws JMSException;
  }

  private OutageApplication(String url, boolean byHand, long startEpochMillis, int count) {
    URI target = URI.create(url);
    Callable<byte[]> bare = () -> read(target.toURL());
    get = byHand ? withResilience4j(bare) : bare;
    this.startEpochMillis = startEpochMillis;
    delays = new AtomicLongArray(IntStream.range(0, count).mapToLong(number -> LOST).toArray());
  }

  /** Starts the broker, which runs while its first connection is open, and loads all classes. */
  public static void warmUp(String url, boolean byHand, int calls) throws Exception {
    BROKER.createConnection().start();
    OutageApplication bare = new OutageApplication(url, false, 0, 0);
    for (int i = 0; i < calls; i++) {
      bare.get.call();
    }
    messages(url, byHand, System.currentTimeMillis(), 3);
  }

  /** Users who call on a fixed schedule, and leave when their patience ends. */
  public static long[] calls(String url, boolean byHand, long startEpochMillis, int count)
      throws JMSException, InterruptedException {
    OutageApplication run = new OutageApplication(url, byHand, startEpochMillis, count);
    Semaphore requestThreads = new Semaphore(REQUEST_THREADS, true);
    ExecutorService users = Executors.newCachedThreadPool();
    try {
      long[] delays = run.play(number -> users.execute(() -> run.call(number, requestThreads)));
      return Arrays.stream(delays).map(delay -> delay > PATIENCE_MILLIS ? LOST : delay).toArray();
    } finally {
      users.shutdownNow();
    }
  }

  private void call(int number, Semaphore requestThreads) {
    try {
      if (requestThreads.tryAcquire(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
        try {
          serve(number);
        } finally {
          requestThreads.release();
        }
      }
    } catch (Exception failed) {
      // The call stays lost.
    }
  }

  /** Messages that come on a fixed schedule, for one listener in Spring's default container. */
  public static long[] messages(String url, boolean byHand, long startEpochMillis, int count)
      throws JMSException, InterruptedException {
    OutageApplication run = new OutageApplication(url, byHand, startEpochMillis, count);
    String queue = UUID.randomUUID().toString();
    DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();
    container.setConnectionFactory(BROKER);
    container.setDestinationName(queue);
    container.setErrorHandler(failure -> {});
    container.setMessageListener(
        (MessageListener)
            message -> {
              try {
                run.serve(message.getIntProperty("number"));
              } catch (Exception failure) {
                throw new IllegalStateException(failure);
              }
            });
    container.initialize();
    container.start();
    Connection connection = BROKER.createConnection();
    try {
      Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      MessageProducer producer = session.createProducer(session.createQueue(queue));
      return run.play(
          number -> {
            Message message = session.createMessage();
            message.setIntProperty("number", number);
            producer.send(message);
          });
    } finally {
      connection.close();
      container.shutdown();
    }
  }

  private long[] play(Sender sender) throws JMSException, InterruptedException {
    int count = delays.length();
    for (int number = 0; number < count; number++) {
      Thread.sleep(Math.max(0, -millisSinceDue(number)));
      sender.send(number);
    }
    long giveUpAt = System.nanoTime() + Duration.ofMillis(PATIENCE_MILLIS).toNanos();
    while (delays.get(count - 1) == LOST && System.nanoTime() - giveUpAt < 0) {
      Thread.sleep(PERIOD_MILLIS);
    }
    Thread.sleep(PERIOD_MILLIS);
    return IntStream.range(0, count).mapToLong(delays::get).toArray();
  }

  private void serve(int number) throws Exception {
    get.call();
    delays.set(number, millisSinceDue(number));
  }

  private long millisSinceDue(int number) {
    return System.currentTimeMillis() - (startEpochMillis + (long) number * PERIOD_MILLIS);
  }

  private static byte[] read(URL url) throws IOException {
    try (InputStream body = url.openStream()) {
      return body.readAllBytes();
    }
  }

  /** The four policies of the README's rules, with Resilience4j's default values and order. */
  private static Callable<byte[]> withResilience4j(Callable<byte[]> bare) {
    Callable<byte[]> bounded = Bulkhead.decorateCallable(Bulkhead.ofDefaults("get"), bare);
    Callable<byte[]> timed =
        TimeLimiter.decorateFutureSupplier(
            TimeLimiter.ofDefaults(), () -> TIMED_CALLS.submit(bounded));
    return Decorators.ofCallable(timed)
        .withCircuitBreaker(CircuitBreaker.ofDefaults("get"))
        .withRetry(Retry.ofDefaults("get"))
        .decorate();
  }
}
