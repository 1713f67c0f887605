package legacy.stores;

import com.mongodb.CursorType;
import com.mongodb.MongoException;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.gridfs.GridFSBucket;
import com.mongodb.client.gridfs.GridFSBuckets;
import com.mongodb.client.gridfs.GridFSUploadStream;
import com.mongodb.client.model.CreateCollectionOptions;
import com.mongodb.client.model.DeleteOneModel;
import com.mongodb.client.model.InsertOneModel;
import com.mongodb.client.model.WriteModel;
import java.io.IOException;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.bson.BsonString;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/** One MongoDB client, with a session and a cursor, which a test uses step by step. */
@SuppressWarnings("NullAway.Init") // A test opens each before it uses it.
public final class Documents {
  public static final String DATABASE = "shop";
  public static final String COLLECTION = "ids";

  private static final int CHUNK_BYTES = 10;
  private static final AtomicInteger METHOD_RUNS = new AtomicInteger();

  private static volatile MongoClient client;
  private static volatile ClientSession session;
  private static volatile MongoCursor<?> cursor;

  private static volatile GridFSUploadStream upload;

  private Documents() {}

  /** The journal keeps an acknowledged write through a kill. The driver talks only to this port. */
  static MongoClient client(int port, String options) {
    return MongoClients.create("mongodb://127.0.0.1:" + port + "/?journal=true" + options);
  }

  /**
   * The result type of {@code insertOne} differs between versions, and that of this method does
   * not.
   */
  static void insert(
      MongoCollection<Document> collection, @Nullable ClientSession within, Document document) {
    List<InsertOneModel<Document>> one = Collections.singletonList(new InsertOneModel<>(document));
    if (within == null) {
      collection.bulkWrite(one);
    } else {
      collection.bulkWrite(within, one);
    }
  }

  public static void open(int port, String options) {
    client = client(port, options);
  }

  public static void close() {
    client.close();
  }

  public static void write(String id) {
    insert(ids(), null, new Document("id", id));
  }

  public static long count(String id) {
    return ids().countDocuments(new Document("id", id));
  }

  public static void ping(String database) {
    client.getDatabase(database).runCommand(new Document("ping", 1));
  }

  public static void killCursor() {
    List<Long> id =
        Collections.singletonList(Objects.requireNonNull(cursor.getServerCursor()).getId());
    database().runCommand(new Document("killCursors", COLLECTION).append("cursors", id));
  }

  public static void createIndex(String field) {
    ids().createIndex(new Document(field, 1));
  }

  public static void begin() {
    session = client.startSession();
    session.startTransaction();
  }

  public static void writeInTransaction(String id) {
    insert(ids(), session, new Document("id", id));
  }

  /** Returns the labels of the commit's failure, with its message, or nothing. */
  public static String commit() {
    try {
      session.commitTransaction();
      return "";
    } catch (MongoException failure) {
      return failure.getErrorLabels() + " " + failure.getMessage();
    }
  }

  public static void abort() {
    session.abortTransaction();
  }

  /** A {@code method} rule retries this method, which fails on every other run. */
  public static void writeAndFailOnce(String id) throws IOException {
    writeInTransaction(id);
    if (METHOD_RUNS.incrementAndGet() % 2 == 1) {
      throw new ConnectException("another service is down");
    }
  }

  public static void find(String id) {
    cursor = ids().find(new Document("id", id)).batchSize(2).iterator();
  }

  public static void watch() {
    cursor = ids().watch().maxAwaitTime(1, TimeUnit.MINUTES).iterator();
  }

  public static void tail(String name) {
    database().createCollection(name, new CreateCollectionOptions().capped(true).sizeInBytes(4096));
    append(name);
    cursor =
        database()
            .getCollection(name)
            .find()
            .cursorType(CursorType.TailableAwait)
            .maxAwaitTime(1, TimeUnit.MINUTES)
            .iterator();
    cursor.next();
  }

  public static void append(String name) {
    insert(database().getCollection(name), null, new Document("id", name));
  }

  public static String next() {
    return cursor.next().toString();
  }

  public static void closeCursor() {
    cursor.close();
  }

  /** Sends this many batches, since an ordered bulk write groups only operations of one kind. */
  public static void writeInBatches(String id, int batches) {
    List<WriteModel<Document>> models = new ArrayList<>();
    while (models.size() < batches) {
      models.add(new InsertOneModel<>(new Document("id", id)));
      models.add(new DeleteOneModel<>(new Document("id", "absent")));
    }
    ids().bulkWrite(models);
  }

  /** Begins a file in GridFS, and stores this many chunks of it. */
  public static void beginFile(String id, int chunks) {
    upload = files().openUploadStream(new BsonString(id), id);
    writeChunks(chunks);
  }

  public static void writeChunks(int chunks) {
    upload.write(new byte[chunks * CHUNK_BYTES]);
  }

  public static void closeFile() {
    upload.close();
  }

  public static void abortFile() {
    upload.abort();
  }

  public static void deleteFile(String id) {
    files().delete(new BsonString(id));
  }

  public static String storedOfFile(String id) {
    return database().getCollection("fs.files").countDocuments(new Document("_id", id))
        + " files, "
        + database().getCollection("fs.chunks").countDocuments(new Document("files_id", id))
        + " chunks";
  }

  private static GridFSBucket files() {
    return GridFSBuckets.create(database()).withChunkSizeBytes(CHUNK_BYTES);
  }

  private static MongoDatabase database() {
    return client.getDatabase(DATABASE);
  }

  private static MongoCollection<Document> ids() {
    return database().getCollection(COLLECTION);
  }
}
