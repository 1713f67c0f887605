package dev.resilience.it.kinds;

import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Relay;
import jakarta.mail.MessagingException;
import jakarta.mail.internet.MimeMessage;
import java.util.ArrayList;
import java.util.List;
import legacy.stores.Mail;

/** GreenMail, which keeps its messages in memory, behind a relay that has the outages for it. */
public final class MailServer extends RelayedServer {
  private final GreenMail server;
  private final Relay relay;

  public MailServer() {
    ServerSetup setup = new ServerSetup(0, "127.0.0.1", ServerSetup.PROTOCOL_SMTP);
    setup.setServerStartupTimeout(Eventually.PATIENCE.toMillis());
    server = new GreenMail(setup);
    server.start();
    server.setUser("buyer@localhost", Mail.USER, Mail.PASSWORD);
    relay = Relay.to(server.getSmtp().getPort());
  }

  @Override
  protected Relay relay() {
    return relay;
  }

  @Override
  public List<String> stored() throws MessagingException {
    List<String> subjects = new ArrayList<>();
    for (MimeMessage message : server.getReceivedMessages()) {
      subjects.add(message.getSubject());
    }
    return subjects;
  }

  @Override
  public void close() {
    relay.close();
    server.stop();
  }
}
