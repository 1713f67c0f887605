package demo.services;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;

/** A web server on loopback with a fixed number of threads, as a servlet container has. */
final class Service {
  private final Map<String, Callable<String>> pages = new HashMap<>();
  private final int threads;

  Service(int threads) {
    this.threads = threads;
  }

  Service page(String path, Callable<String> page) {
    pages.put(path, page);
    return this;
  }

  /** Serves until standard input ends, so that no service outlives the process that started it. */
  void serve(String port) throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port)), 1024);
    pages.forEach((path, page) -> server.createContext(path, exchange -> answer(exchange, page)));
    server.setExecutor(Executors.newFixedThreadPool(threads));
    server.start();
    System.out.println("listening on " + server.getAddress().getPort());
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  private static void answer(HttpExchange exchange, Callable<String> page) throws IOException {
    int status = 200;
    String text;
    try {
      text = page.call();
    } catch (Exception e) {
      status = 500;
      text = e.toString();
    }
    try (exchange) {
      byte[] body = text.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
