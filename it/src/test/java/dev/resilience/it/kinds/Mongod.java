package dev.resilience.it.kinds;

import com.mongodb.MongoSocketException;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Needs;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import legacy.stores.Documents;
import org.bson.Document;

/**
 * A replica set of one member, so that it has transactions, change streams and retryable writes.
 */
public final class Mongod extends ServerProcess {
  private static final String SERVER = System.getenv("MONGOD");

  private final MongoClient admin;

  public Mongod() throws Exception {
    Needs.that(SERVER != null, "set MONGOD to a mongod: see .ci/install.d/stores.sh");
    super.restart();
    admin =
        MongoClients.create("mongodb://127.0.0.1:" + port() + "/?serverSelectionTimeoutMS=90000");
    run(
        "{replSetInitiate: {_id: 'test', members: [{_id: 0, host: '127.0.0.1:%d'}]}}"
            .formatted(port()));
    awaitPrimary();
    admin.getDatabase(Documents.DATABASE).createCollection(Documents.COLLECTION);
  }

  @Override
  List<String> command() {
    List<String> command = new ArrayList<>(List.of(SERVER, "--dbpath", folder.toString()));
    Collections.addAll(command, "--bind_ip", "127.0.0.1", "--port", "" + port(), "--nounixsocket");
    Collections.addAll(command, "--replSet", "test", "--oplogSize", "16", "--quiet");
    Collections.addAll(command, "--wiredTigerCacheSizeGB", "0.25");
    Collections.addAll(command, "--setParameter", "enableTestCommands=1");
    Collections.addAll(command, "--setParameter", "diagnosticDataCollectionEnabled=false");
    return command;
  }

  @Override
  public void restart() throws Exception {
    super.restart();
    awaitPrimary();
  }

  /** Runs a command on the database {@code admin}. */
  Document run(String command) {
    return admin.getDatabase("admin").runCommand(Document.parse(command));
  }

  @Override
  public List<String> stored() {
    return admin
        .getDatabase(Documents.DATABASE)
        .getCollection(Documents.COLLECTION)
        .find()
        .map(document -> document.getString("id"))
        .into(new ArrayList<>());
  }

  @Override
  public void close() {
    admin.close();
    super.close();
  }

  private void awaitPrimary() {
    Eventually.until(
        "the server is primary",
        () -> {
          try {
            return run("{isMaster: 1}").getBoolean("ismaster");
          } catch (MongoSocketException fromBeforeTheRestart) {
            return false;
          }
        });
  }
}
