package dev.resilience.it.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Jdks;
import dev.resilience.it.harness.Libraries;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import legacy.stores.Directory;
import org.awaitility.Awaitility;

/** Keycloak as it is released, in production mode, with one realm that uses LDAP and mail. */
final class Keycloak implements AutoCloseable {
  static final String USER = "alice";
  static final String PASSWORD = "test-only";

  private static final String VERSION = "26.4.7";
  private static final String REALM =
      """
      {"realm": "shop", "enabled": true, "accessTokenLifespan": 3600,
       "requiredActions": [{"alias": "VERIFY_EMAIL", "providerId": "VERIFY_EMAIL", "enabled": true}],
       "smtpServer": {"host": "localhost", "port": "%d", "from": "keycloak@localhost"},
       "clients": [{"clientId": "app", "secret": "test-only", "serviceAccountsEnabled": true,
                    "directAccessGrantsEnabled": true}],
       "users": [
         {"id": "buyer", "username": "buyer", "email": "buyer@localhost", "enabled": true},
         {"username": "service-account-app", "serviceAccountClientId": "app", "enabled": true,
          "clientRoles": {"realm-management": ["manage-users"]}}],
       "components": {"org.keycloak.storage.UserStorageProvider": [{
         "name": "directory", "providerId": "ldap",
         "config": {"connectionUrl": ["ldap://localhost:%d"], "usersDn": ["%s"], "bindDn": ["%s"],
           "bindCredential": ["%s"], "authType": ["simple"], "vendor": ["other"],
           "editMode": ["READ_ONLY"], "usernameLDAPAttribute": ["cn"], "rdnLDAPAttribute": ["cn"],
           "uuidLDAPAttribute": ["entryUUID"], "userObjectClasses": ["person"]},
         "subComponents": {"org.keycloak.storage.ldap.mappers.LDAPStorageMapper": [{
           "name": "username", "providerId": "user-attribute-ldap-mapper",
           "config": {"ldap.attribute": ["cn"], "user.model.attribute": ["username"],
                      "read.only": ["true"]}}]}}]}}
      """;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Path home;
  private final int port;
  private final Process script;
  private final String token;

  Keycloak(String databaseUrl, int ldapPort, int smtpPort) throws IOException {
    Path folder = Build.newFolder();
    Zip.unpack(
        Libraries.jars("org.keycloak:keycloak-quarkus-dist:" + VERSION + "::zip").get(0), folder);
    home = folder.resolve("keycloak-" + VERSION);
    Files.writeString(
        Files.createDirectories(home.resolve("data/import")).resolve("shop-realm.json"),
        REALM.formatted(smtpPort, ldapPort, Directory.BASE, Directory.ADMIN, Directory.PASSWORD));
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    assertThat(run("build", "--db=postgres").onExit().join().exitValue()).as(log()).isZero();
    script =
        run(
            "start",
            "--optimized",
            "--import-realm",
            "--cache=local",
            "--db-url=" + databaseUrl,
            "--hostname-strict=false",
            "--http-enabled=true",
            "--http-host=127.0.0.1",
            "--http-port=" + port);
    try {
      Awaitility.await()
          .atMost(Duration.ofMinutes(15))
          .pollInterval(Duration.ofSeconds(1))
          .until(() -> !script.isAlive() || log().contains("Listening on"));
      assertThat(script.isAlive()).as(log()).isTrue();
      String answer = issueToken().join().body();
      token = new ObjectMapper().readTree(answer).get("access_token").asText();
    } catch (IOException | RuntimeException | Error failure) {
      close();
      throw failure;
    }
  }

  private Process run(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of("sh", home + "/bin/kc.sh"));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(home.resolve("keycloak.txt").toFile());
    builder.environment().put("JAVA_HOME", Jdks.running().toString());
    builder.environment().put("JAVA_OPTS_APPEND", "-XX:TieredStopAtLevel=1");
    return builder.start();
  }

  /** Its output, with the agent's log. */
  String log() throws IOException {
    return Files.readString(home.resolve("keycloak.txt"));
  }

  /** The JVM is a child of the start script. */
  long pid() {
    return script
        .descendants()
        .filter(process -> process.info().command().orElse("").endsWith("/java"))
        .findFirst()
        .orElse(script.toHandle())
        .pid();
  }

  /** Asks for a service's token, which needs neither the directory nor the mail server. */
  CompletableFuture<HttpResponse<String>> issueToken() {
    return askForToken("grant_type=client_credentials");
  }

  /** Logs in a user whose password the directory checks. */
  CompletableFuture<HttpResponse<String>> logIn() {
    return askForToken("grant_type=password&username=" + USER + "&password=" + PASSWORD);
  }

  CompletableFuture<HttpResponse<String>> sendMail() {
    return send(
        to("/admin/realms/shop/users/buyer/send-verify-email")
            .header("Authorization", "Bearer " + token)
            .PUT(HttpRequest.BodyPublishers.noBody()));
  }

  private CompletableFuture<HttpResponse<String>> askForToken(String form) {
    return send(
        to("/realms/shop/protocol/openid-connect/token")
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    form + "&client_id=app&client_secret=test-only")));
  }

  private HttpRequest.Builder to(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
        .timeout(Duration.ofMinutes(5));
  }

  private CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
    return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  @Override
  public void close() {
    script.descendants().forEach(ProcessHandle::destroyForcibly);
    script.destroyForcibly().onExit().join();
  }
}
