package dev.resilience.it.kinds;

import static dev.resilience.it.kinds.Scenario.Settings.BREAKER;
import static dev.resilience.it.kinds.Scenario.Settings.FORCED_OPEN;
import static dev.resilience.it.kinds.Scenario.Settings.LONGER_TIMEOUT;
import static dev.resilience.it.kinds.Scenario.Settings.ONE_CALL_A_YEAR;
import static dev.resilience.it.kinds.Scenario.Settings.PATIENT;
import static dev.resilience.it.kinds.Scenario.Settings.RETRY;
import static dev.resilience.it.kinds.Scenario.Settings.TIMEOUT;
import static dev.resilience.it.kinds.Scenario.Settings.TIMEOUT_AND_RETRY;
import static dev.resilience.it.kinds.Scenario.Settings.TWO_CALLS_A_YEAR;
import static dev.resilience.it.kinds.Scenario.assertRejected;
import static dev.resilience.it.kinds.Scenario.assertStopped;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.SwappedLibraries;
import java.net.ConnectException;
import java.util.Collections;
import java.util.List;
import legacy.stores.DocumentClient;
import legacy.stores.Documents;
import legacy.stores.OldFiles;
import org.bson.Document;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The server takes seconds to start, so the outage suite and each version's cases share one. */
class MongodbIT {
  private static final String OLDEST = "org.mongodb:mongo-java-driver:3.12.14";
  private static final String NEWEST = "org.mongodb:mongodb-driver-sync:5.15.0";
  private static final String TIMED_OUT = "MongoSocketReadTimeoutException";
  private static final String REJECTED = "MongoSocketOpenException";

  @AutoClose static Mongod mongod;

  @BeforeAll
  static void startTheServer() throws Exception {
    mongod = new Mongod();
  }

  @Nested
  class Outages extends OutageSuite {
    @Override
    protected StoreServer server() {
      return mongod;
    }

    @Override
    protected String clientClass() {
      return DocumentClient.class.getName();
    }

    @Override
    protected String selector() {
      return "mongodb: \"*\"";
    }

    @Override
    protected Launch withLibraries(Launch launch) {
      return launch.libraries(NEWEST).tolerating("SLF4J");
    }
  }

  /** This one is a part of the long run over versions. */
  @Nested
  @EnabledIfSystemProperty(named = SwappedLibraries.WANTED, matches = ".+")
  class OldestDriver extends Cases {
    OldestDriver() {
      super(OLDEST);
    }
  }

  @Nested
  class NewestDriver extends Cases {
    NewestDriver() {
      super(NEWEST);
    }
  }

  @Nested
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  class InTimedMethod {
    @AutoClose
    private final Scenario mongo =
        Scenario.withOnlyAMethodRule(
            Documents.class, launch -> launch.libraries(NEWEST).tolerating("SLF4J"));

    private Relay relay;
    private String id;

    @BeforeEach
    void connect() {
      relay = Relay.to(mongod.port());
      id = "timed-" + relay.port();
      mongo.use(PATIENT);
      mongo.call("open", relay.port(), "&appName=tested").value();
      mongo.repeat(5, "write", id).forEach(Outcome::value);
    }

    @AfterEach
    void disconnect() {
      mongod.run("{configureFailPoint: 'failCommand', mode: 'off'}");
      relay.resume();
      mongo.use(PATIENT);
      mongo.call("close").value();
      relay.close();
    }

    @Test
    void closingAnUploadThatWasStoppedStoresNoFile() {
      mongo.call("beginFile", id, 2).value();
      timeOut("writeChunks", 2);

      assertThat(mongo.call("closeFile").thrown().message()).contains("incomplete");
      assertThat(mongo.call("storedOfFile", id).text()).startsWith("0 files");
    }

    @Test
    void aCursorThatWasStoppedDoesNotSkipItsLostBatch() {
      mongo.call("find", id).value();
      mongo.repeat(4, "next").forEach(Outcome::value);
      timeOut("next");

      assertStopped(mongo.call("next"), TIMED_OUT);
    }

    @Test
    void aChangeStreamThatWasStoppedGoesOnAndMissesNothing() {
      mongo.call("watch").value();
      timeOut("next");

      mongo.call("write", id).value();
      assertThat(mongo.call("next").text()).contains(id);
    }

    @Test
    void aChangeStreamThatIsStoppedAgainAsItResumesStillGoesOn() {
      mongo.call("watch").value();
      for (int i = 0; i < 3; i++) {
        timeOut("next");
      }

      mongo.call("write", id).value();
      assertThat(mongo.call("next").text()).contains(id);
    }

    @Test
    void aSchemaChangeIsNotStopped() {
      Cases.fail("createIndexes", "blockConnection: true, blockTimeMS: 600");
      mongo.use(TIMEOUT);
      Eventually.until("it begins in time", () -> mongo.call("createIndex", "id").returned());
    }

    private void timeOut(String method, Object... arguments) {
      relay.silence();
      mongo.use(TIMEOUT);
      assertStopped(mongo.call(method, arguments));
      relay.resume();
      mongo.use(PATIENT);
    }
  }

  @Nested
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  class OldGridFs {
    @AutoClose
    private final Scenario mongo =
        new Scenario(
            "mongodb",
            OldFiles.class,
            launch -> launch.libraries(OLDEST).tolerating("Got socket exception"));

    private Relay relay;

    @BeforeEach
    void connect() {
      relay = Relay.to(mongod.port());
      mongo.use(PATIENT);
      mongo.call("open", relay.port()).value();
      mongo.call("create", 2).value();
    }

    @AfterEach
    void disconnect() {
      mongo.call("close").value();
      relay.close();
    }

    @Test
    void anOldFileIsNotRejectedInTheMiddleOfItsSavingOrItsRemovalByName() {
      mongo.use(ONE_CALL_A_YEAR);
      mongo.call("save").value();
      assertStored("1 files, 3 chunks");

      mongo.use(TWO_CALLS_A_YEAR); // The first call finds the file.
      mongo.call("removeByName").value();
      assertStored("0 files, 0 chunks");
    }

    @Test
    void anOldFileIsNotRejectedInTheMiddleOfItsStreamOrItsRemovalById() {
      mongo.call("write", 1).value();
      mongo.use(FORCED_OPEN);
      mongo.call("write", 1).value();
      mongo.call("closeStream").value();
      assertRejected(mongo.call("removeById"), REJECTED);
      assertStored("1 files, 2 chunks");

      mongo.use(ONE_CALL_A_YEAR);
      mongo.call("removeById").value();
      assertStored("0 files, 0 chunks");
    }

    @Test
    void anOldFileThatWasCutShortIsNeverStored() {
      mongo.use(FORCED_OPEN);
      assertRejected(mongo.call("save"), REJECTED);
      mongo.use(PATIENT);
      assertThat(mongo.call("save").thrown().message()).contains("incomplete");
      assertStored("0 files, 0 chunks");

      mongo.call("create", 0).value();
      mongo.use(FORCED_OPEN);
      assertRejected(mongo.call("write", 2), REJECTED);
      mongo.use(PATIENT);
      assertThat(mongo.call("closeStream").thrown().message()).contains("incomplete");
      assertStored("0 files, 0 chunks");
    }

    private void assertStored(String expected) {
      mongo.use(PATIENT);
      assertThat(mongo.call("stored").text()).isEqualTo(expected);
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Cases {
    @AutoClose private final Scenario mongo;
    private Relay relay;

    /** This is what the running test writes. */
    private String id;

    Cases(String driver) {
      mongo =
          new Scenario(
              "mongodb",
              Documents.class,
              launch ->
                  launch.libraries(driver).tolerating("SLF4J").tolerating("Got socket exception"),
              "{name: archive, mongodb: \"*/archive\", mode: forced-open}",
              "{name: method, method: legacy.stores.Documents.writeAndFailOnce,"
                  + " retry: {maxAttempts: 2, waitDuration: 1ms, idempotent: true}}");
    }

    @BeforeEach
    void connect() {
      relay = Relay.to(mongod.port());
      id = "id-" + relay.port() + "-" + System.nanoTime();
      mongo.use(PATIENT);
      mongo.call("open", relay.port(), "&appName=tested").value();
      mongo.call("count", id).value();
    }

    @AfterEach
    void disconnect() {
      mongod.run("{configureFailPoint: 'failCommand', mode: 'off'}");
      relay.resume();
      mongo.call("close").value();
      relay.close();
    }

    @Test
    void aTimeoutClosesOnlyItsOwnConnectionAndTheWriteIsNotSentAgain() {
      relay.silence();
      List<Running> reads = List.of(mongo.start("count", id), mongo.start("count", id));
      Eventually.until(
          "the second read opens a connection",
          () -> mongo.threadsIn("getConnection") > 0 && mongo.threadsIn("countDocuments") == 2);
      relay.resume();
      reads.forEach(read -> read.await().value());
      int connections = relay.acceptedConnections();

      relay.silence();
      mongo.use(TIMEOUT_AND_RETRY);
      assertStopped(mongo.call("write", id), TIMED_OUT);
      relay.resume();
      mongo.use(PATIENT);
      assertThat(mongo.call("count", id).number()).isLessThanOrEqualTo(1);
      assertThat(relay.acceptedConnections()).isEqualTo(connections);
    }

    @Test
    void theDriversOwnRetryCountsAmongTheRulesAttempts() {
      long before = fail("aggregate", "errorCode: 9001");
      mongo.use(RETRY);
      assertThat(mongo.call("count", id).thrown().message()).contains("9001");
      assertThat(fail("aggregate", "errorCode: 9001") - before).isEqualTo(3);
    }

    @Test
    void aWriteThatMayHaveHappenedIsRetriedOnlyByTheDriver() {
      long before = fail("insert", "closeConnection: true");
      mongo.use(RETRY);
      assertThat(mongo.call("write", id).thrown().type()).contains("MongoSocket");
      assertThat(fail("insert", "closeConnection: true") - before).isEqualTo(2);
    }

    @Test
    void aWaitForAServerThatIsDownTimesOutAndLeavesNoInterrupt() {
      relay.down();
      mongo.use(TIMEOUT);
      Eventually.until(
          "the driver waits for a server",
          () -> mongo.call("count", id).thrown().message().contains("stopped the call"));
      assertStopped(mongo.call("write", id), TIMED_OUT);
      relay.up();
      mongo.use(PATIENT);
      assertThat(mongo.call("count", id).number()).isZero();
    }

    @Test
    void aRuleCanNameOneDatabase() {
      assertRejected(mongo.call("ping", "archive"), REJECTED);
      mongo.call("ping", Documents.DATABASE).value();
    }

    @Test
    void aTransactionIsRejectedOnlyBeforeItsFirstOperation() {
      mongo.call("begin").value();
      mongo.use(FORCED_OPEN);
      assertRejected(mongo.call("writeInTransaction", id), REJECTED);
      mongo.use(PATIENT);
      mongo.call("writeInTransaction", id).value();
      mongo.use(FORCED_OPEN);
      mongo.call("writeInTransaction", id).value();
      assertThat(mongo.call("commit").text()).isEmpty();
      assertThat(Collections.frequency(mongod.stored(), id)).isEqualTo(2);
    }

    @Test
    void aCommitThatTimesOutSaysThatItsResultIsUnknownAndCanBeAskedAgain() {
      mongo.call("begin").value();
      mongo.call("writeInTransaction", id).value();
      relay.silence();
      mongo.use(TIMEOUT);
      assertThat(mongo.call("commit").text())
          .contains("UnknownTransactionCommitResult", "stopped the call");
      relay.resume();
      mongo.use(PATIENT);
      assertThat(mongo.call("commit").text()).isEmpty();
      assertThat(mongod.stored()).containsOnlyOnce(id);
    }

    @Test
    void aMethodThatWroteInItsCallersTransactionIsNotRetriedAndTheAbortIsNotRejected() {
      mongo.call("begin").value();
      mongo.call("writeAndFailOnce", id).thrown(ConnectException.class);
      long before = commands("abortTransaction");
      mongo.use(FORCED_OPEN);
      mongo.call("abort").value();
      assertThat(commands("abortTransaction")).isEqualTo(before + 1);
    }

    @Test
    void anOpenBreakerLetsACursorGoOnAndBeKilled() {
      mongo.repeat(5, "write", id).forEach(Outcome::value);
      mongo.call("find", id).value();
      long before = commands("killCursors");
      mongo.use(FORCED_OPEN);
      mongo.repeat(3, "next").forEach(next -> assertThat(next.text()).contains(id));
      mongo.call("killCursor").value();
      mongo.call("closeCursor").value();
      assertThat(commands("killCursors")).isGreaterThanOrEqualTo(before + 2);
    }

    @Test
    void aCursorThatLostABatchDoesNotSkipItAndItsCloseDoesNotHang() {
      mongo.repeat(5, "write", id).forEach(Outcome::value);
      mongo.call("find", id).value();
      mongo.repeat(2, "next").forEach(Outcome::value);
      relay.silence();
      mongo.use(TIMEOUT);
      assertStopped(mongo.call("next"), TIMED_OUT);
      relay.resume();
      mongo.use(PATIENT);
      assertStopped(mongo.call("next"), TIMED_OUT);

      relay.silence();
      mongo.use(TIMEOUT);
      mongo.call("closeCursor").value();
    }

    @Test
    void aChangeStreamOutwaitsTheTimeout() {
      mongo.call("watch").value();
      assertOutwaitsTheTimeout("write");
    }

    @Test
    void aTailableCursorOutwaitsTheTimeout() {
      mongo.call("tail", id).value();
      assertOutwaitsTheTimeout("append");
    }

    @Test
    void commitsThatFailOpenTheBreaker() {
      mongo.use(BREAKER);
      mongo.call("begin").value();
      mongo.call("writeInTransaction", id).value();
      fail("commitTransaction", "errorCode: 50");
      assertThat(mongo.call("commit").text()).contains("failCommand");
      assertRejected(mongo.call("count", id), REJECTED);

      mongod.run("{configureFailPoint: 'failCommand', mode: 'off'}");
      assertThat(mongo.call("commit").text()).isEmpty();
    }

    @Test
    void aBulkWriteWhoseBatchesAreAnsweredOutlastsTheTimeout() {
      fail("delete", "blockConnection: true, blockTimeMS: 200");
      mongo.use(LONGER_TIMEOUT);
      mongo.call("writeInBatches", id, 12).value();
      assertThat(Collections.frequency(mongod.stored(), id)).isEqualTo(6);
    }

    @Test
    void aFileIsNotRejectedInTheMiddleOfItsUploadOrItsDeletion() {
      mongo.call("beginFile", id, 1).value();
      mongo.use(FORCED_OPEN);
      mongo.call("writeChunks", 2).value();
      mongo.call("closeFile").value();
      assertRejected(mongo.call("deleteFile", id), REJECTED);
      assertStoredOfFile("1 files, 3 chunks");

      mongo.use(ONE_CALL_A_YEAR);
      mongo.call("deleteFile", id).value();
      assertStoredOfFile("0 files, 0 chunks");
    }

    @Test
    void abortingAnUploadIsNotRejected() {
      mongo.call("beginFile", id, 2).value();
      mongo.use(FORCED_OPEN);
      mongo.call("abortFile").value();
      assertStoredOfFile("0 files, 0 chunks");
    }

    @Test
    void closingAnUploadThatWasCutShortStoresNoFile() {
      mongo.call("beginFile", id, 0).value();
      mongo.use(FORCED_OPEN);
      assertRejected(mongo.call("writeChunks", 2), REJECTED);
      mongo.use(PATIENT);
      assertThat(mongo.call("closeFile").thrown().message()).contains("incomplete");
      assertStoredOfFile("0 files, 0 chunks");
    }

    @Test
    void aSchemaChangeIsNotStopped() {
      fail("createIndexes", "blockConnection: true, blockTimeMS: 500");
      mongo.use(TIMEOUT);
      mongo.call("createIndex", "id").value();
    }

    private void assertStoredOfFile(String expected) {
      mongo.use(PATIENT);
      assertThat(mongo.call("storedOfFile", id).text()).isEqualTo(expected);
    }

    /** Another call times out meanwhile, which shows that the timeout has passed. */
    private void assertOutwaitsTheTimeout(String write) {
      mongo.use(TIMEOUT);
      Running waiting = mongo.start("next");
      Eventually.until("the cursor waits", () -> mongo.threadsIn("getMore") > 0);
      relay.silence();
      assertStopped(mongo.call("count", id), TIMED_OUT);
      relay.resume();
      mongo.use(PATIENT);
      mongo.call(write, id).value();
      assertThat(waiting.await().text()).contains(id);
    }

    /** Has the server fail a command, and returns how many commands it has failed so far. */
    private static long fail(String command, String how) {
      String failure =
          "{configureFailPoint: 'failCommand', mode: 'alwaysOn',"
              + " data: {failCommands: ['%s'], appName: 'tested', %s}}";
      return mongod.run(failure.formatted(command, how)).get("count", Number.class).longValue();
    }

    private static long commands(String name) {
      Document status = mongod.run("{serverStatus: 1}");
      return status.getEmbedded(List.of("metrics", "commands", name, "total"), Long.class);
    }
  }
}
