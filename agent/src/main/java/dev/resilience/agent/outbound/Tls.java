package dev.resilience.agent.outbound;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** Secures the agent's own connections, and checks that the certificate names the host. */
public final class Tls {
  /** The type of a certificate's alternative names that are DNS names. */
  private static final Integer DNS_NAME = 2;

  /** The agent's context is kept, since making it reads the trust store. A race makes two. */
  private static volatile @Nullable SSLContext own;

  private Tls() {}

  /** If this throws, the caller still has to close its socket. */
  public static Socket handshake(Exchange.Via via, Socket tcp, String host, int port)
      throws IOException, GeneralSecurityException {
    SSLSocket tls = (SSLSocket) context(via).getSocketFactory().createSocket(tcp, host, port, true);
    // The JDK refuses every certificate for a host with an underscore, so that name is checked
    // here.
    boolean jdkChecksName = host.indexOf('_') < 0;
    if (jdkChecksName) {
      SSLParameters parameters = tls.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      tls.setSSLParameters(parameters);
    }
    tls.startHandshake();
    if (!jdkChecksName) {
      X509Certificate server = (X509Certificate) tls.getSession().getPeerCertificates()[0];
      Collection<List<?>> names = server.getSubjectAlternativeNames();
      if (names == null || names.stream().noneMatch(name -> covers(name, host))) {
        throw new SSLPeerUnverifiedException("the certificate is not for " + host);
      }
    }
    return tls;
  }

  /** A wildcard stands for the whole first label, below a domain of at least two labels. */
  private static boolean covers(List<?> typeAndName, String host) {
    if (!DNS_NAME.equals(typeAndName.get(0))) {
      return false;
    }
    String name = (String) typeAndName.get(1);
    int dot = host.indexOf('.');
    return name.equalsIgnoreCase(host)
        || (dot < host.lastIndexOf('.') && name.equalsIgnoreCase("*" + host.substring(dot)));
  }

  private static SSLContext context(Exchange.Via via) throws GeneralSecurityException {
    SSLContext context = via == Exchange.Via.APPLICATION ? SSLContext.getDefault() : own;
    if (context == null) {
      context = SSLContext.getInstance("TLS");
      context.init(null, null, null);
      own = context;
    }
    return context;
  }
}
