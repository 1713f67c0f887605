package dev.resilience.agent.clients.mongodb;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.ServerCall;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.Unstoppable;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.lang.reflect.Constructor;

/**
 * A method of GridFS that changes a file. A file is a document and its chunks, which take separate
 * operations. Only the first may be rejected, or chunks would stay that belong to no file.
 */
final class GridFsStep extends Unstoppable {
  private static final String INCOMPLETE =
      "resilience: the upload is incomplete, since one of its chunks was rejected or timed out";

  /** Has the uploads of which a guard has failed a chunk. */
  private static final WeakIdentityMap<Object, Boolean> CUT_SHORT = new WeakIdentityMap<>();

  private boolean hasBegun;

  private GridFsStep(boolean hasBegun) {
    this.hasBegun = hasBegun;
  }

  /** Is told of each operation, and says whether an earlier one has begun to change its file. */
  static boolean continuesChange() {
    GridFsStep step = CallStack.current().enclosing(GridFsStep.class);
    if (step == null) {
      return false;
    }
    boolean hadBegun = step.hasBegun;
    step.hasBegun = true;
    return hadBegun;
  }

  static InstanceAdapter deleting(Site site) {
    return (bucket, arguments) -> new GridFsStep(false).enter(site);
  }

  static InstanceAdapter aborting(Site site) {
    return (upload, arguments) -> CallStack.current().beginExemption();
  }

  /**
   * Writes a chunk, or closes the upload. After a chunk has failed, the {@code close} of a {@code
   * finally} block would store what has been written so far as a whole file.
   */
  static InstanceAdapter uploading(Site site) throws ReflectiveOperationException {
    PrivateField<Integer> storedChunks = new PrivateField<>(site.type(), "chunkIndex");
    PrivateField<Integer> bufferedBytes = new PrivateField<>(site.type(), "bufferOffset");
    PrivateField<Boolean> isClosed = new PrivateField<>(site.type(), "closed");
    Constructor<?> failure =
        MongoCall.driverClass(site, "MongoGridFSException").getConstructor(String.class);
    return (upload, arguments) -> {
      if (isCutShort(upload) && !isClosed.require(upload)) {
        return Skipped.throwing((Throwable) failure.newInstance(INCOMPLETE));
      }
      // A close writes the buffered bytes in a step of their own, before the file's document.
      boolean followsChunk =
          storedChunks.require(upload) > 0
              || (site.name().equals("close") && bufferedBytes.require(upload) > 0);
      return writeChunk(site, upload, followsChunk);
    };
  }

  /**
   * Writes a chunk or the file's document through the old API, {@code com.mongodb.gridfs}. After a
   * chunk has failed, a second {@code save} would also go on with the rest of its input stream.
   */
  static InstanceAdapter uploadingByOldApi(Site site) throws ReflectiveOperationException {
    Constructor<?> failure =
        MongoCall.driverClass(site, "MongoException").getConstructor(String.class);
    return (file, arguments) -> {
      if (isCutShort(file)) {
        return Skipped.throwing((Throwable) failure.newInstance(INCOMPLETE));
      }
      // A file that was read from the database, and is saved with new metadata, has no such field.
      Object storedChunks = Fields.read(file, "currentChunkNumber");
      boolean followsChunk = storedChunks != null && (Integer) storedChunks > 0;
      return site.name().equals("save")
          ? new GridFsStep(followsChunk).enter(site)
          : writeChunk(site, file, followsChunk);
    };
  }

  private static boolean isCutShort(Object upload) {
    return !CUT_SHORT.isEmpty() && CUT_SHORT.get(upload) != null;
  }

  private static ResilienceCall writeChunk(Site site, Object upload, boolean followsChunk) {
    return new OnExit(
        new GridFsStep(followsChunk).enter(site),
        (result, thrown) -> {
          if (ServerCall.isOurs(thrown)) {
            CUT_SHORT.putIfAbsent(upload, true);
          }
        });
  }
}
