package dev.resilience.it.tcp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Serves one file in passive mode, to one client after another. */
final class FtpServer implements AutoCloseable {
  private final ServerSocket listener = listen();

  FtpServer() throws IOException {
    Thread thread = new Thread(this::serve, "ftp-server");
    thread.setDaemon(true);
    thread.start();
  }

  private static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
  }

  String target() {
    return "localhost:" + listener.getLocalPort();
  }

  private void serve() {
    while (!listener.isClosed()) {
      try (Socket client = listener.accept();
          ServerSocket transfers = listen()) {
        talk(client, transfers);
      } catch (IOException closed) {
        // The client has gone, or the server is closed.
      }
    }
  }

  private static void talk(Socket client, ServerSocket transfers) throws IOException {
    BufferedReader in =
        new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
    PrintStream out = new PrintStream(client.getOutputStream(), true, ISO_8859_1);
    out.print("220 ready\r\n");
    for (String command = in.readLine(); command != null; command = in.readLine()) {
      if (command.equals("EPSV")) {
        out.print("229 passive (|||" + transfers.getLocalPort() + "|)\r\n");
      } else if (command.startsWith("RETR")) {
        try (Socket transfer = transfers.accept()) {
          transfer.getOutputStream().write("content\n".getBytes(ISO_8859_1));
        }
        out.print("150 sending\r\n226 sent\r\n");
      } else {
        out.print(command.startsWith("USER") ? "230 welcome\r\n" : "200 done\r\n");
      }
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
