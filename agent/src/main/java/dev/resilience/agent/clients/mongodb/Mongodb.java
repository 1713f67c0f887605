package dev.resilience.agent.clients.mongodb;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.protocols.transactions.TransactionFollowing;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Says where to weave for {@code mongodb} rules, and to follow the driver's transactions. */
public final class Mongodb implements Client {
  private static final String CLIENT = "com.mongodb.client.internal.";
  private static final String CONNECTION = "com.mongodb.internal.connection.";
  private static final String GRIDFS = "com.mongodb.client.gridfs.GridFS";
  private static final String OLD_GRIDFS = "com.mongodb.gridfs.GridFS";

  @Override
  public boolean isNeeded(ActiveRules rules) {
    return rules.mayActOn(Kinds.MONGODB) || TransactionFollowing.isNeeded(rules);
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    List<Pointcut> all = new ArrayList<>();
    if (rules.mayActOn(Kinds.MONGODB)) {
      all.add(ofOperations());
    }
    if (TransactionFollowing.isNeeded(rules)) {
      all.add(
          new NamedMethods("MongoDB's transactions")
              .add(CLIENT + "ClientSessionImpl", site -> SessionStep.SENDS, "notifyMessageSent")
              .add(
                  CLIENT + "ClientSessionImpl",
                  site -> SessionStep.ENDS_TRANSACTION,
                  "commitTransaction",
                  "abortTransaction"));
    }
    return all;
  }

  private static Pointcut ofOperations() {
    NamedMethods methods =
        new NamedMethods("mongodb")
            // The first is the executor up to 5.1, and the second from 5.2.
            .add(
                CLIENT + "MongoClientDelegate$DelegateOperationExecutor",
                site -> Execution.adapter(site),
                "execute")
            .add(
                CLIENT + "MongoClusterImpl$OperationExecutorImpl",
                site -> Execution.adapter(site),
                "execute")
            .add(CONNECTION + "DefaultServer", site -> Connections.borrowing(site), "getConnection")
            .add(
                CONNECTION + "LoadBalancedServer",
                site -> Connections.borrowing(site),
                "getConnection")
            .add(CONNECTION + "SocketStream", site -> Connections.reading(site), "read")
            .add(GRIDFS + "BucketImpl", site -> GridFsStep.deleting(site), "executeDelete", "drop")
            .add(
                GRIDFS + "UploadStreamImpl",
                site -> GridFsStep.uploading(site),
                "writeChunk",
                "close")
            .add(GRIDFS + "UploadStreamImpl", site -> GridFsStep.aborting(site), "abort")
            .add(OLD_GRIDFS, site -> GridFsStep.deleting(site), "remove(Lorg/bson/types/ObjectId;)")
            .add(OLD_GRIDFS + "DBFile", site -> GridFsStep.deleting(site), "remove")
            .add(OLD_GRIDFS + "InputFile", site -> GridFsStep.uploadingByOldApi(site), "dumpBuffer")
            .add(OLD_GRIDFS + "File", site -> GridFsStep.uploadingByOldApi(site), "save");
    for (String cursor :
        Arrays.asList(
            "com.mongodb.operation.QueryBatchCursor",
            "com.mongodb.internal.operation.QueryBatchCursor",
            "com.mongodb.internal.operation.CommandBatchCursor",
            "com.mongodb.internal.operation.CommandCursor")) {
      methods.add(cursor, site -> CursorStep.adapter(site), "getMore", "close");
      methods.add(cursor, site -> CursorStep.reading(site), "hasNext", "next", "tryNext");
    }
    return methods;
  }
}
