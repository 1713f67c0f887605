package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.OwnFiles;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** Files that are still being written. No caller has been told that one of them is stored. */
final class Drafts {
  private Drafts() {}

  static Path write(Store store, byte[][] content) throws IOException {
    Path folder = folder(store);
    OwnFiles.createDirectories(folder);
    Path draft =
        folder.resolve(Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".draft");
    try {
      OwnFiles.write(draft, content);
      return draft;
    } catch (FileAlreadyExistsException anothers) {
      throw anothers;
    } catch (IOException e) {
      draft.toFile().delete();
      throw e;
    }
  }

  /** Removes those of JVMs that were killed. */
  static void sweep(Store store) throws IOException {
    Store.deleteOld(folder(store), name -> name.endsWith(".draft"));
  }

  private static Path folder(Store store) {
    return store.root.resolve("drafts");
  }
}
