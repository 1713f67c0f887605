package dev.resilience.it.harness;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/** A mail server that accepts everything, except where a test gives it another reply. */
public final class ScriptedSmtp extends Listener {
  /** As a reply, this one is never sent. */
  public static final String SILENCE = "";

  /** These stand for the start of a connection and the end of a message, in place of a command. */
  public static final String GREETING = "greeting";

  public static final String MESSAGE = ".";

  private final Map<String, String> replies = new ConcurrentHashMap<>();
  private final List<String> subjects = new CopyOnWriteArrayList<>();
  private volatile long pausePerLineNanos;

  public ScriptedSmtp() {
    reset();
    up();
  }

  public void reply(String command, String reply) {
    replies.put(command, reply);
  }

  public void reset() {
    replies.clear();
    replies.putAll(Map.of(GREETING, "220 ready", "DATA", "354 go on", "QUIT", "221 bye"));
  }

  public void readMessagesSlowly(long pausePerLineNanos) {
    this.pausePerLineNanos = pausePerLineNanos;
  }

  /** Lists the messages that have arrived whole, whatever the reply to them was. */
  public List<String> subjects() {
    return List.copyOf(subjects);
  }

  @Override
  void serve(Socket connection) throws IOException {
    BufferedReader lines =
        new BufferedReader(
            new InputStreamReader(connection.getInputStream(), StandardCharsets.US_ASCII));
    answer(connection, GREETING);
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      if (answer(connection, line.split(" ", 2)[0]).startsWith("354") && readMessage(lines)) {
        answer(connection, MESSAGE);
      }
    }
  }

  private boolean readMessage(BufferedReader lines) throws IOException {
    String subject = "";
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      if (line.equals(MESSAGE)) {
        return subjects.add(subject);
      }
      subject = line.startsWith("Subject: ") ? line.substring("Subject: ".length()) : subject;
      LockSupport.parkNanos(pausePerLineNanos);
    }
    return false;
  }

  private String answer(Socket connection, String command) throws IOException {
    String reply = replies.getOrDefault(command, "250 fine");
    if (!reply.equals(SILENCE)) {
      connection.getOutputStream().write((reply + "\r\n").getBytes(StandardCharsets.US_ASCII));
    }
    return reply;
  }
}
