package dev.resilience.agent.clients.smtp;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Says where to weave for {@code smtp} rules. */
public final class Smtp implements Client {
  /** A transport whose send was stopped must connect again, even if its rule has gone since. */
  static volatile boolean hasStoppedSend;

  @Override
  public boolean isNeeded(ActiveRules rules) {
    return rules.mayActOn(Kinds.SMTP) || hasStoppedSend;
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    NamedMethods methods = new NamedMethods("smtp");
    for (String provider : Arrays.asList("com.sun.mail", "org.eclipse.angus.mail")) {
      String transport = provider + ".smtp.SMTPTransport";
      methods
          .add(transport, site -> Connecting.adapter(site), "protocolConnect")
          .add(transport, site -> Sending.adapter(site), "sendMessage")
          .add(transport, site -> Sending.waiting(site), "readServerResponse", "closeConnection")
          .add(provider + ".util.TraceOutputStream", site -> Sending.waiting(site), "write")
          .add(transport, site -> CloseOrNoop.adapter(site), "isConnected()", "close()");
    }
    return Collections.singletonList(methods);
  }
}
