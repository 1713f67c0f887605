package legacy.tcp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.SocketChannel;

/** A connection that sends a line and reads a line, with no timeout. */
final class Line implements Closeable {
  final Socket socket;
  private final BufferedReader reader;

  Line(String host, int port, boolean overChannel) throws IOException {
    socket =
        overChannel
            ? SocketChannel.open(new InetSocketAddress(host, port)).socket()
            : new Socket(host, port);
    reader = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
  }

  String ask(String question) throws IOException {
    send(question);
    return receive();
  }

  void send(String line) throws IOException {
    socket.getOutputStream().write((line + "\r\n").getBytes(ISO_8859_1));
  }

  String receive() throws IOException {
    String line = reader.readLine();
    if (line == null) {
      throw new EOFException();
    }
    return line;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
