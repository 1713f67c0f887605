package dev.resilience.it.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Jdks;
import dev.resilience.it.harness.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import javax.naming.NamingException;
import javax.naming.directory.Attributes;
import javax.naming.directory.BasicAttributes;
import javax.naming.ldap.InitialLdapContext;
import javax.naming.ldap.LdapContext;
import legacy.stores.Directory;

/**
 * Debian's OpenLDAP server, with TLS and persistent searches. It answers every operation on the
 * entry {@link #BUSY} as a server that is too busy.
 */
@SuppressWarnings("BanJNDI") // JNDI is the client under test, and talks to the test's own server.
public final class Slapd extends ServerProcess {
  static final String BUSY = "busy,ou=faults";

  private static final Path SERVER = Path.of("/usr/sbin/slapd");
  private static final String CONFIGURATION =
      """
      include /etc/ldap/schema/core.schema
      modulepath /usr/lib/ldap
      moduleload back_mdb
      moduleload retcode
      moduleload syncprov
      TLSCertificateFile "%1$s/certificate.pem"
      TLSCertificateKeyFile "%1$s/key.pem"
      sizelimit unlimited
      database mdb
      directory "%1$s"
      dbnosync
      maxsize 100000000
      suffix %2$s
      rootdn %3$s
      rootpw %4$s
      overlay syncprov
      overlay retcode
      retcode-parent ou=faults,%2$s
      retcode-item cn=busy 51
      """;

  final int tlsPort = freePort();
  final Path keyStore = folder.resolve("key.jks");

  public Slapd() throws Exception {
    Needs.that(Files.isExecutable(SERVER), "install the package slapd");
    makeKey();
    Files.writeString(
        folder.resolve("slapd.conf"),
        CONFIGURATION.formatted(folder, Directory.BASE, Directory.ADMIN, Directory.PASSWORD));
    restart();

    Attributes base = new BasicAttributes("o", "test");
    base.put("objectClass", "organization");
    base.get("objectClass").add("dcObject");
    LdapContext context = connect();
    context.bind(Directory.BASE, null, base);
    context.close();
  }

  @Override
  List<String> command() {
    String urls = url() + " ldaps://127.0.0.1:" + tlsPort;
    return List.of(SERVER.toString(), "-d", "none", "-f", folder + "/slapd.conf", "-h", urls);
  }

  String url() {
    return "ldap://127.0.0.1:" + port();
  }

  @Override
  public List<String> stored() throws NamingException {
    LdapContext context = connect();
    try {
      return Collections.list(context.list(Directory.BASE)).stream()
          .map(entry -> entry.getName().substring("cn=".length()))
          .toList();
    } finally {
      context.close();
    }
  }

  private LdapContext connect() throws NamingException {
    return new InitialLdapContext(Directory.environment(url(), ""), null);
  }

  /** The server's TLS library cannot read the JDK's elliptic-curve keys, so it has an RSA key. */
  private void makeKey() throws Exception {
    List<String> command = new ArrayList<>(List.of(Jdks.running() + "/bin/keytool"));
    Collections.addAll(command, "-J-XX:TieredStopAtLevel=1", "-genkeypair", "-alias", "key");
    Collections.addAll(command, "-keyalg", "RSA", "-keysize", "2048", "-dname", "CN=localhost");
    Collections.addAll(command, "-ext", "san=dns:localhost,ip:127.0.0.1", "-storetype", "JKS");
    Collections.addAll(command, "-keystore", keyStore.toString());
    Collections.addAll(command, "-storepass", Directory.PASSWORD, "-keypass", Directory.PASSWORD);
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    char[] password = Directory.PASSWORD.toCharArray();
    KeyStore keys = KeyStore.getInstance(keyStore.toFile(), password);
    writePem("certificate.pem", "CERTIFICATE", keys.getCertificate("key").getEncoded());
    writePem("key.pem", "PRIVATE KEY", keys.getKey("key", password).getEncoded());
  }

  private void writePem(String file, String label, byte[] content) throws IOException {
    String text = Base64.getMimeEncoder().encodeToString(content);
    Files.writeString(
        folder.resolve(file),
        "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, text, label));
  }
}
