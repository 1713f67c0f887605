package legacy.tcp;

import java.io.IOException;
import java.net.URL;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.Scanner;
import org.jspecify.annotations.Nullable;
import reactor.netty.http.client.HttpClient;

/** Calls whose sockets a library opens. */
public final class Reports {
  private static volatile @Nullable Statement statement;

  private Reports() {}

  public static void connect(String url) throws SQLException {
    Connection connection = DriverManager.getConnection(url);
    statement = connection.createStatement();
  }

  public static void execute(String sql) throws SQLException {
    Objects.requireNonNull(statement).execute(sql);
  }

  public static void cancel() throws SQLException {
    Objects.requireNonNull(statement).cancel();
  }

  public static String download(String url) throws IOException {
    try (Scanner body = new Scanner(new URL(url).openStream(), "UTF-8")) {
      return body.nextLine();
    }
  }

  /** Uses Commons Net, whose FTP client connects in a superclass that all its clients share. */
  public static void connectByFtp(int port) throws ReflectiveOperationException {
    Class<?> client = Class.forName("org.apache.commons.net.ftp.FTPClient");
    client
        .getMethod("connect", String.class, int.class)
        .invoke(client.getConstructor().newInstance(), "localhost", port);
  }

  public static boolean hasNativeTransport() throws ReflectiveOperationException {
    return (Boolean)
        Class.forName("io.netty.channel.epoll.Epoll").getMethod("isAvailable").invoke(null);
  }

  /** Uses Reactor Netty without Spring's WebClient, which is the part that rules guard. */
  public static @Nullable String fetch(String url) {
    return HttpClient.create().get().uri(url).responseContent().aggregate().asString().block();
  }
}
