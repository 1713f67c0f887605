package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.OwnFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A queue's directory. Each target has a folder for its waiting requests, and one for what is set
 * aside. A file enters a folder only under the ledger's lock, so a listing made under it can miss
 * only a request that is being delivered.
 */
@SuppressWarnings("try") // A lock is held for its block.
public final class Store {
  /** This is far longer than storing a request takes. */
  private static final long UNUSED_MILLIS = 60_000;

  private static final long LEDGER_PATIENCE_NANOS = 5_000_000_000L;

  final Path root;

  public Store(Path root) {
    this.root = root;
  }

  /** Returns the key that stands for a target in the names of files, as in {@code host_80}. */
  static String keyOf(String target) {
    return target.replaceAll("[^\\w.-]", "_");
  }

  Path folder(String targetKey, Entry.State state) {
    return root.resolve(state.isSetAside() ? "aside" : "waiting").resolve(targetKey);
  }

  LockedFile lockLedger() throws IOException {
    LockedFile locked = LockedFile.tryAcquire(root, "ledger", LEDGER_PATIENCE_NANOS);
    if (locked == null) {
      throw new NotQueuedException("another process keeps " + root + " locked");
    }
    return locked;
  }

  /** Takes the right to deliver to a target. Returns null if another JVM has it. */
  @Nullable LockedFile tryLockTarget(String targetKey) throws IOException {
    return LockedFile.tryAcquire(root, targetKey + ".lock", 0);
  }

  /**
   * Whether a new write has to wait its turn, because one that may have been acknowledged is still
   * in the queue. A request whose 202 is still held does not count. This asks the disk every time,
   * since another JVM may have just stored one.
   */
  public boolean hasBacklog(String target) throws IOException {
    String targetKey = keyOf(target);
    if (!isBusy(targetKey)) {
      return false;
    }
    // A listing without the lock can miss a file that is being renamed, so a second confirms it.
    boolean seemsClear = areAllHeld(targetKey);
    return !seemsClear || !areAllHeld(targetKey);
  }

  private boolean areAllHeld(String targetKey) throws IOException {
    try (History history = new History()) {
      return visit(targetKey, Entry.State.WAITING, entry -> history.spanOf(entry).includesNow());
    }
  }

  boolean isBusy(String targetKey) throws IOException {
    return !visit(targetKey, Entry.State.WAITING, entry -> false);
  }

  List<String> targetKeys(Entry.State state) throws IOException {
    List<String> targetKeys = new ArrayList<>();
    names(folder("", state), targetKeys::add);
    return targetKeys;
  }

  /** Returns the first requests that wait for a target, in order. */
  Collection<Entry> front(String targetKey, int most) throws IOException {
    TreeSet<Entry> front = new TreeSet<>(Entry.IN_ORDER);
    try (LockedFile lock = lockLedger()) {
      visit(
          targetKey,
          Entry.State.WAITING,
          entry -> {
            front.add(entry);
            if (front.size() > most) {
              front.pollLast();
            }
            return true;
          });
    }
    return front;
  }

  void forEach(Consumer<Entry> action) throws IOException {
    for (Entry.State side : Arrays.asList(Entry.State.WAITING, Entry.State.REFUSED)) {
      for (String targetKey : targetKeys(side)) {
        visit(
            targetKey,
            side,
            entry -> {
              action.accept(entry);
              return true;
            });
      }
    }
  }

  /** Returns every request, in the order of arrival. */
  public List<Entry> entries() throws IOException {
    List<Entry> entries = new ArrayList<>();
    forEach(entries::add);
    entries.sort(Entry.IN_ORDER);
    return entries;
  }

  /** Puts all that is set aside back at its old place, and returns how many that was. */
  public int replay() throws IOException {
    List<Entry> aside = entries();
    aside.removeIf(entry -> !entry.state.isSetAside());
    for (Entry entry : aside) {
      entry.moveTo(Entry.State.WAITING, System.currentTimeMillis());
    }
    return aside.size();
  }

  /** Writes a file that is in no target's queue yet. No caller has been told that it is stored. */
  Path writeDraft(byte[][] content) throws IOException {
    Path folder = root.resolve("drafts");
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

  /** Deletes the drafts of JVMs that were killed. */
  void sweepDrafts() throws IOException {
    deleteOld(root.resolve("drafts"), name -> name.endsWith(".draft"));
  }

  private boolean visit(String targetKey, Entry.State side, Predicate<Entry> goOn)
      throws IOException {
    return names(
        folder(targetKey, side),
        name -> {
          Entry entry = Entry.parse(this, targetKey, name);
          return entry == null || entry.state.isSetAside() != side.isSetAside() || goOn.test(entry);
        });
  }

  /** Deletes the chosen files of a folder that nobody has written to for a minute. */
  static void deleteOld(Path folder, Predicate<String> chosen) throws IOException {
    names(
        folder,
        name -> {
          File file = folder.resolve(name).toFile();
          if (chosen.test(name)
              && System.currentTimeMillis() - file.lastModified() > UNUSED_MILLIS) {
            file.delete();
          }
          return true;
        });
  }

  /** Gives each name in a folder to the predicate, and returns false as soon as that does. */
  private static boolean names(Path folder, Predicate<String> goOn) throws IOException {
    if (!folder.toFile().isDirectory()) {
      return true;
    }
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
      for (Path file : files) {
        if (!goOn.test(String.valueOf(file.getFileName()))) {
          return false;
        }
      }
      return true;
    } catch (DirectoryIteratorException e) {
      throw new IOException(e);
    }
  }
}
