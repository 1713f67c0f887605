package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.OwnFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A queue's directory. Each target has a lane: a folder for its line, and one for what is set
 * aside. A file enters a folder only under the ledger's lock, so a listing made under it can miss
 * only a request that is being delivered.
 */
@SuppressWarnings("try") // A lock is held for its block.
public final class Store {
  /** This is far longer than storing a request takes. */
  private static final long UNUSED_MILLIS = 60_000;

  final Path root;

  public Store(Path root) {
    this.root = root;
  }

  /** Returns a target's name as a folder's. */
  static String lane(String target) {
    return target.replaceAll("[^\\w.-]", "_");
  }

  Path folder(String lane, Entry.State state) {
    return root.resolve(state.isSetAside() ? "aside" : "waiting").resolve(lane);
  }

  LockedFile lockLedger() throws IOException {
    return LockedFile.acquire(root, "ledger");
  }

  /** Takes the right to deliver a lane. Returns null if another JVM has it. */
  @Nullable LockedFile tryLockLane(String lane) throws IOException {
    return LockedFile.tryAcquire(root, lane + ".lock");
  }

  /**
   * Whether a new write has to wait its turn, because one that may have been acknowledged is still
   * in line. A request whose 202 is still held does not count. This asks the disk every time, since
   * another JVM may have just stored one.
   */
  public boolean hasBacklog(String target) throws IOException {
    String lane = lane(target);
    if (!isBusy(lane)) {
      return false;
    }
    // A listing without the lock can miss a file that is being renamed, so a second confirms it.
    boolean seemsClear = areAllHeld(lane);
    return !seemsClear || !areAllHeld(lane);
  }

  private boolean areAllHeld(String lane) throws IOException {
    try (History history = new History(this)) {
      return visit(lane, Entry.State.WAITING, entry -> history.spanOf(entry).includesNow());
    }
  }

  boolean isBusy(String lane) throws IOException {
    return !visit(lane, Entry.State.WAITING, entry -> false);
  }

  List<String> lanes(Entry.State state) throws IOException {
    List<String> lanes = new ArrayList<>();
    names(folder("", state), lanes::add);
    return lanes;
  }

  /** Returns the first requests of a line, in order. */
  Collection<Entry> front(String lane, int most) throws IOException {
    TreeSet<Entry> front = new TreeSet<>(Entry.IN_ORDER);
    try (LockedFile lock = lockLedger()) {
      visit(
          lane,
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
      for (String lane : lanes(side)) {
        visit(
            lane,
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

  /** Puts all that is set aside back at its old place in line, and returns how many that was. */
  public int replay() throws IOException {
    List<Entry> aside = entries();
    aside.removeIf(entry -> !entry.state.isSetAside());
    for (Entry entry : aside) {
      move(entry, Entry.State.WAITING, System.currentTimeMillis());
    }
    return aside.size();
  }

  /** The change is on disk when this returns. */
  Entry move(Entry entry, Entry.State state) throws IOException {
    return move(entry, state, entry.sinceMillis);
  }

  private Entry move(Entry entry, Entry.State state, long sinceMillis) throws IOException {
    Path folder = folder(entry.lane, state);
    OwnFiles.createDirectories(folder);
    Entry moved = new Entry(folder, entry.lane, entry.number, sinceMillis, entry.ruleTag, state);
    boolean changesFolder = state.isSetAside() != entry.state.isSetAside();
    try (LockedFile lock = changesFolder ? lockLedger() : null) {
      Files.move(entry.file, moved.file, StandardCopyOption.ATOMIC_MOVE);
    }
    OwnFiles.sync(folder);
    if (changesFolder) {
      OwnFiles.sync(folder(entry.lane, entry.state));
    }
    return moved;
  }

  void remove(Entry entry) throws IOException {
    Files.deleteIfExists(entry.file);
    OwnFiles.sync(folder(entry.lane, entry.state));
  }

  private boolean visit(String lane, Entry.State side, Predicate<Entry> goOn) throws IOException {
    Path folder = folder(lane, side);
    return names(
        folder,
        name -> {
          Entry entry = Entry.parse(folder, lane, name);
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

  /** Returns false if it was told to stop. */
  static boolean names(Path folder, Predicate<String> goOn) throws IOException {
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
