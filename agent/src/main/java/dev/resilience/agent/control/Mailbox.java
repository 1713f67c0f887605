package dev.resilience.agent.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.resilience.agent.runtime.OwnFiles;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A folder through which a command and an agent talk. The command makes it and removes it, so a JVM
 * that nobody asks writes nothing. Both sides use it only if it is their user's and closed to all
 * others. A question is a file named {@code ID.VERB}, which the agent renames as it takes it up.
 */
public final class Mailbox {
  private static final boolean POSIX = File.separatorChar == '/';
  private static final String PRIVATE = "rwx------";

  private final Path temporary;
  private final Path folder;
  private volatile @Nullable UserPrincipal user;

  /** The JVM's id and its root are as that JVM sees them, which matters in a container. */
  public Mailbox(Path root, String pid) {
    // The command cannot know the application's java.io.tmpdir, so both sides use /tmp.
    temporary = POSIX ? root.resolve("tmp") : Paths.get(String.valueOf(System.getenv("TEMP")));
    folder = temporary.resolve(".resilience_pid" + pid);
  }

  public static Mailbox ofThisJvm() {
    return new Mailbox(Paths.get("/"), ownPid());
  }

  private static String ownPid() {
    try {
      return Files.readSymbolicLink(Paths.get("/proc/self")).toString();
    } catch (IOException notLinux) {
      try {
        Class<?> handle = Class.forName("java.lang.ProcessHandle");
        return handle.getMethod("pid").invoke(handle.getMethod("current").invoke(null)).toString();
      } catch (ReflectiveOperationException java8) {
        String name = ManagementFactory.getRuntimeMXBean().getName();
        return name.substring(0, name.indexOf('@'));
      }
    }
  }

  /** Leaves a question. */
  public void ask(String question, String text) throws IOException {
    while (true) {
      try {
        if (POSIX) {
          Files.createDirectory(
              folder,
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(PRIVATE)));
        } else {
          Files.createDirectory(folder);
        }
      } catch (FileAlreadyExistsException another) {
        // Another command is asking too. The folder's owner is checked next.
      }
      try {
        if (!isPrivate()) {
          throw new IOException(
              folder + " is not a folder that is private to this user; remove it, and try again");
        }
        write(question, text);
        return;
      } catch (NoSuchFileException removed) {
        // Another command has just finished and removed the folder, so it is made again.
      }
    }
  }

  public boolean isWaiting(String question) {
    return Files.exists(folder.resolve(question));
  }

  /** Returns null until the agent has answered. */
  public @Nullable Answer answerTo(String question) throws IOException {
    Path answer = folder.resolve(question + ".answer");
    return Files.exists(answer) ? Answer.decode(read(answer)) : null;
  }

  /** Removes a question and its answer, and the folder unless another command is using it. */
  public void forget(String question) {
    folder.resolve(question).toFile().delete();
    folder.resolve(question + ".taken").toFile().delete();
    folder.resolve(question + ".answer").toFile().delete();
    folder.toFile().delete();
  }

  /** Lists the folder's files. There is nearly always no folder, and then this costs one stat. */
  public String[] questions() {
    File file = folder.toFile();
    String[] names = file.isDirectory() ? file.list() : null;
    return names == null ? new String[0] : names;
  }

  /** Gives the question's text to the agent, and leaves its answer. */
  public void answer(String question, Function<String, Answer> agent) {
    try {
      if (isPrivate()) {
        Path file = folder.resolve(question);
        String text = read(file);
        // The renamed file keeps the folder from being removed, and made anew by another user.
        Path taken = Files.move(file, folder.resolve(question + ".taken"));
        Answer answer = Answer.failed("the agent could not answer; see its log");
        try {
          answer = agent.apply(text);
        } finally {
          // The answer reuses that file, so that none is left behind once the command has read it.
          Files.write(taken, answer.encode().getBytes(UTF_8), WRITE, TRUNCATE_EXISTING);
          Files.move(taken, folder.resolve(question + ".answer"), ATOMIC_MOVE);
        }
      }
    } catch (IOException unanswerable) {
      // The command has given up, or the disk is full; a command that gets no answer says so.
    }
  }

  private boolean isPrivate() throws IOException {
    return Files.getOwner(folder, NOFOLLOW_LINKS).equals(user())
        && Files.isDirectory(folder, NOFOLLOW_LINKS)
        && (!POSIX
            || PRIVATE.equals(
                PosixFilePermissions.toString(
                    Files.getPosixFilePermissions(folder, NOFOLLOW_LINKS))));
  }

  /** Finds the owner of a new file, since user.name can be set and is "?" in many containers. */
  private UserPrincipal user() throws IOException {
    UserPrincipal known = user;
    if (known == null) {
      // Files.createTempFile would start the security providers before the application does.
      String name = ".resilience" + Long.toHexString(ThreadLocalRandom.current().nextLong());
      Path probe = Files.createFile(temporary.resolve(name));
      known = Files.getOwner(probe);
      Files.delete(probe);
      user = known;
    }
    return known;
  }

  private void write(String name, String text) throws IOException {
    Path draft = folder.resolve(name + ".draft");
    OwnFiles.create(draft);
    try {
      Files.move(Files.write(draft, text.getBytes(UTF_8)), folder.resolve(name), ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }
}
