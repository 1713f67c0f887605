package legacy.consumers;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URL;
import javax.jms.Message;
import javax.jms.MessageListener;
import org.apache.activemq.command.ActiveMQTextMessage;

/** Runs the application's code in the two ways that a server does. */
public final class ApplicationServer {
  private ApplicationServer() {}

  /** Calls a listener that no consumer was ever given, as a resource adapter does. */
  public static void deliverToBean(Handler handler) {
    MessageListener bean =
        new MessageListener() {
          @Override
          public void onMessage(Message message) {
            handler.handle("m0");
          }
        };
    bean.onMessage(new ActiveMQTextMessage());
  }

  /** Does the work while answering one HTTP request, and returns after it. */
  public static void serveRequest(Consumers.Work work) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try {
            work.run();
          } catch (Exception e) {
            throw new IOException(e);
          }
          exchange.sendResponseHeaders(200, -1);
        });
    server.start();
    try {
      new URL("http://127.0.0.1:" + server.getAddress().getPort() + "/").openStream().close();
    } finally {
      server.stop(0);
    }
  }
}
