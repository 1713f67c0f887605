package dev.resilience.it.programs;

import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.stream.Stream;

/** A Maven repository that holds one POM. */
final class Repository implements AutoCloseable {
  static final String PATH = "/test/acme/base/1/base-1.pom";
  static final String POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId><artifactId>base</artifactId><version>1</version>
        <packaging>pom</packaging>
      </project>
      """;

  final Server server = Server.start();

  /** Gives these replies to the first requests for the POM. */
  Repository(Reply... faults) throws NoSuchAlgorithmException {
    server.on(
        PATH, Stream.concat(Stream.of(faults), Stream.of(Reply.ok(POM))).toArray(Reply[]::new));
    byte[] digest = MessageDigest.getInstance("SHA-1").digest(POM.getBytes(StandardCharsets.UTF_8));
    server.on(PATH + ".sha1", Reply.ok(HexFormat.of().formatHex(digest)));
  }

  /** The method and path of each request. */
  Stream<String> requests() {
    return server.requests().stream().map(request -> request.method() + " " + request.path());
  }

  @Override
  public void close() {
    server.close();
  }
}
