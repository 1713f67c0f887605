package dev.resilience.agent.protocols.http;

import dev.resilience.agent.weave.Fields;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.X509KeyManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Compares a client's TLS settings with the JVM's. Many clients make their own, just alike. */
public final class TlsSettings {
  private TlsSettings() {}

  /** Whether it has no keys but the JVM's, and trusts no one else. False if that cannot be told. */
  public static boolean areTheDefault(@Nullable Object socketFactory) {
    try {
      Object own = read(socketFactory, "context");
      Object usual = read(SSLContext.getDefault().getSocketFactory(), "context");
      return own != null && usual != null && (own.equals(usual) || areAlike(own, usual));
    } catch (NoSuchAlgorithmException noDefault) {
      return false;
    }
  }

  /**
   * Returns false if the application's code makes the sockets or chooses the client certificate.
   */
  public static boolean showOneIdentity(@Nullable Object socketFactory) {
    Object keys = read(read(socketFactory, "context"), "keyManager");
    // The JDK puts this wrapper around a key manager of the application's.
    return keys != null
        && isTheJdks(keys)
        && !keys.getClass().getName().endsWith("KeyManagerWrapper");
  }

  private static boolean areAlike(Object own, Object usual) {
    Object trust = read(own, "trustManager");
    Object usualTrust = read(usual, "trustManager");
    return isTheJdks(trust)
        && isTheJdks(usualTrust)
        && issuers(usualTrust).containsAll(issuers(trust))
        && hasNoKeys(read(own, "keyManager"));
  }

  private static boolean hasNoKeys(@Nullable Object keys) {
    return keys instanceof X509KeyManager
        && isTheJdks(keys)
        && Stream.of("RSA", "EC", "DSA", "EdDSA", "RSASSA-PSS")
            .allMatch(type -> ((X509KeyManager) keys).getClientAliases(type, null) == null);
  }

  private static Set<Object> issuers(@Nullable Object trust) {
    return new HashSet<>(
        Arrays.asList(((X509TrustManager) Objects.requireNonNull(trust)).getAcceptedIssuers()));
  }

  private static boolean isTheJdks(@Nullable Object part) {
    return part != null && part.getClass().getName().startsWith("sun.security.ssl.");
  }

  private static @Nullable Object read(@Nullable Object owner, String name) {
    return isTheJdks(owner) ? Fields.read(owner, name) : null;
  }
}
