package legacy.stores;

import com.mongodb.BasicDBObject;
import com.mongodb.DB;
import com.mongodb.MongoClient;
import com.mongodb.gridfs.GridFS;
import com.mongodb.gridfs.GridFSInputFile;
import java.io.IOException;
import org.bson.types.ObjectId;

/** Files in MongoDB's old GridFS API, which a test stores step by step. */
@SuppressWarnings({"NullAway.Init", "deprecation"}) // A test opens each before it uses it.
public final class OldFiles {
  private static final int CHUNK_BYTES = 10;

  private static volatile MongoClient client;
  private static volatile GridFS files;
  private static volatile GridFSInputFile file;

  private OldFiles() {}

  public static void open(int port) {
    client = new MongoClient("127.0.0.1", port);
    files = new GridFS(client.getDB(Documents.DATABASE), "old");
  }

  public static void close() {
    client.close();
  }

  /** Makes a file of this many chunks and a half, and stores nothing yet. */
  public static void create(int chunks) {
    file = files.createFile(new byte[chunks * CHUNK_BYTES + CHUNK_BYTES / 2]);
    file.setFilename(file.getId().toString());
    file.setChunkSize(CHUNK_BYTES);
  }

  public static void save() {
    file.save();
  }

  public static void write(int chunks) throws IOException {
    file.getOutputStream().write(new byte[chunks * CHUNK_BYTES]);
  }

  public static void closeStream() throws IOException {
    file.getOutputStream().close();
  }

  public static void removeById() {
    files.remove((ObjectId) file.getId());
  }

  public static void removeByName() {
    files.remove(file.getFilename());
  }

  public static String stored() {
    DB database = files.getDB();
    return database.getCollection("old.files").count(new BasicDBObject("_id", file.getId()))
        + " files, "
        + database.getCollection("old.chunks").count(new BasicDBObject("files_id", file.getId()))
        + " chunks";
  }
}
