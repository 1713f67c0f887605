package dev.resilience.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A self-signed key for localhost and 127.0.0.1, made when a test first needs it. */
public final class TestKey {
  public static final String PASSWORD = "test-only";

  private static final Path STORE = Io.get(TestKey::generate);
  private static final SSLContext CONTEXT = Io.get(TestKey::load);

  private TestKey() {}

  /** A PKCS12 file that serves as key store and as trust store. */
  public static Path store() {
    return STORE;
  }

  /** Makes an accepted connection the server's side of a TLS session. */
  static Socket secure(Socket accepted) throws IOException {
    return CONTEXT.getSocketFactory().createSocket(accepted, null, true);
  }

  private static Path generate() throws IOException, InterruptedException {
    Path store = Build.newFolder().resolve("key.p12");
    Process keytool =
        new ProcessBuilder(
                Jdks.running().resolve("bin/keytool").toString(),
                "-J-XX:TieredStopAtLevel=1",
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=localhost",
                "-ext",
                "san=dns:localhost,ip:127.0.0.1",
                "-keystore",
                store.toString(),
                "-storepass",
                PASSWORD)
            .redirectErrorStream(true)
            .start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    assertThat(keytool.waitFor()).as(output).isZero();
    return store;
  }

  private static SSLContext load() throws IOException, java.security.GeneralSecurityException {
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(KeyStore.getInstance(STORE.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context;
  }
}
