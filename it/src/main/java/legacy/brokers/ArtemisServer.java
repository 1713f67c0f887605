package legacy.brokers;

/** Runs Artemis with the configuration file whose URL is the argument, until the JVM is killed. */
public final class ArtemisServer {
  private ArtemisServer() {}

  public static void main(String[] arguments) throws Exception {
    Class<?> type =
        Class.forName("org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ");
    Object server = type.getConstructor().newInstance();
    type.getMethod("setConfigResourcePath", String.class).invoke(server, arguments[0]);
    type.getMethod("start").invoke(server);
    Thread.currentThread().join();
  }
}
