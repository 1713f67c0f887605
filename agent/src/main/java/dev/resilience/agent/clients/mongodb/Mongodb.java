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
                Execution::adapter,
                "execute")
            .add(CLIENT + "MongoClusterImpl$OperationExecutorImpl", Execution::adapter, "execute")
            .add(CONNECTION + "DefaultServer", Connections::borrowing, "getConnection")
            .add(CONNECTION + "LoadBalancedServer", Connections::borrowing, "getConnection")
            .add(CONNECTION + "SocketStream", Connections::reading, "read")
            .add(GRIDFS + "BucketImpl", GridFsStep::deleting, "executeDelete", "drop")
            .add(GRIDFS + "UploadStreamImpl", GridFsStep::uploading, "writeChunk", "close")
            .add(GRIDFS + "UploadStreamImpl", GridFsStep::aborting, "abort")
            .add(OLD_GRIDFS, GridFsStep::deleting, "remove(Lorg/bson/types/ObjectId;)")
            .add(OLD_GRIDFS + "DBFile", GridFsStep::deleting, "remove")
            .add(OLD_GRIDFS + "InputFile", GridFsStep::uploadingByOldApi, "dumpBuffer")
            .add(OLD_GRIDFS + "File", GridFsStep::uploadingByOldApi, "save");
    for (String cursor :
        Arrays.asList(
            "com.mongodb.operation.QueryBatchCursor",
            "com.mongodb.internal.operation.QueryBatchCursor",
            "com.mongodb.internal.operation.CommandBatchCursor",
            "com.mongodb.internal.operation.CommandCursor")) {
      methods.add(cursor, CursorStep::adapter, "getMore", "close");
    }
    return methods;
  }
}
