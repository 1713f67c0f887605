package legacy.stores;

import com.mongodb.MongoException;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import java.util.Objects;
import org.bson.Document;

/** Shares one MongoDB client, with the driver's own retries. */
public final class DocumentClient implements StoreClient.Reading {
  private final MongoClient client;
  private final MongoCollection<Document> collection;

  public DocumentClient(int port) {
    client = Documents.client(port, "");
    collection = client.getDatabase(Documents.DATABASE).getCollection(Documents.COLLECTION);
  }

  @Override
  public void write(String id) {
    Documents.insert(collection, null, new Document("id", id));
  }

  @Override
  public String read(String id) {
    return Objects.requireNonNull(collection.find(new Document("id", id)).first()).getString("id");
  }

  @Override
  public void misuse() {
    for (int i = 0; i < 2; i++) {
      Documents.insert(
          collection, null, new Document("_id", "duplicate").append("id", "duplicate"));
    }
  }

  @Override
  public boolean catches(Throwable thrown) {
    return thrown instanceof MongoException;
  }

  @Override
  public void close() {
    client.close();
  }
}
