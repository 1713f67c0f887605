package dev.resilience.agent.cli;

import dev.resilience.agent.boot.ClassFiles;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.rules.schema.Spelling;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * The class files of an application: in jars, folders, WARs, EARs and Spring Boot jars, and in what
 * their manifests name. None is ever loaded. Of two with one name the first counts, as in a JVM.
 */
final class ClassPath implements Closeable {
  /** Archives nest this deep when an EAR holds a WAR, which holds a jar. */
  private static final int MAX_NESTING = 3;

  private static final long MAX_CLASS_BYTES = 64L << 20;
  private static final long MAX_NESTED_BYTES = 4L << 30;

  private interface Source {
    InputStream open() throws IOException;
  }

  private final Map<String, Source> classes = new TreeMap<>();
  private final Set<Path> visited = new HashSet<>();
  private final List<JarFile> archives = new ArrayList<>();
  private final PrintWriter warnings;
  private long nestedBytes;

  /** This loader gives these class files, and then the JDK's, to the search for supertypes. */
  private final ClassLoader files =
      new ClassLoader(ClassPath.class.getClassLoader().getParent()) {
        @Override
        public @Nullable InputStream getResourceAsStream(String resource) {
          String name = resource.replaceFirst("\\.class$", "").replace('/', '.');
          byte[] bytes = bytes(name);
          return bytes == null
              ? super.getResourceAsStream(resource)
              : new ByteArrayInputStream(bytes);
        }
      };

  private ClassPath(PrintWriter warnings) {
    this.warnings = warnings;
  }

  /** Takes entries as {@code java -cp} does, {@code lib/*} included. */
  static ClassPath open(String path, PrintWriter warnings) throws Failure, IOException {
    ClassPath classPath = new ClassPath(warnings);
    try {
      StringTokenizer entries = new StringTokenizer(path, File.pathSeparator);
      while (entries.hasMoreTokens()) {
        String entry = entries.nextToken();
        boolean wildcard = entry.equals("*") || entry.endsWith(File.separator + "*");
        classPath.add(
            Paths.get(wildcard ? entry.substring(0, entry.length() - 1) : entry), wildcard);
      }
      if (classPath.classes.isEmpty()) {
        throw new Failure("the class path holds no classes: " + path);
      }
      return classPath;
    } catch (Failure | IOException | RuntimeException problem) {
      classPath.close();
      throw problem;
    }
  }

  /** Returns the classes' binary names, in alphabetical order. */
  Set<String> names() {
    return Collections.unmodifiableSet(classes.keySet());
  }

  /** Returns null for a class that is not on the path. */
  byte @Nullable [] bytes(String className) {
    Source source = classes.get(className);
    try {
      return source == null ? null : read(source);
    } catch (IOException problem) {
      throw new UncheckedIOException(problem);
    }
  }

  /** Returns the class as the agent would see it load. */
  ClassShape shape(String className) {
    return new ClassShape(className, files, null, bytes(className));
  }

  /** Warns of a file that is named like a class or an archive, but is none. */
  void warnUnreadable(Object name) {
    warnings.println("warning: cannot read " + Spelling.oneLine(name.toString()));
  }

  private void add(Path entry, boolean onlyArchives) throws Failure, IOException {
    if (!Files.exists(entry)) {
      throw new Failure(entry + " is on the class path, but there is no such file or folder");
    }
    if (Files.isDirectory(entry)) {
      addFolder(entry, onlyArchives);
    } else if (!Files.isRegularFile(entry) || !addArchive(entry)) {
      throw new Failure(entry + " is on the class path, but is not a jar, a WAR or a folder");
    }
  }

  /** A folder's own classes come before those of its libraries, as in an unpacked WAR. */
  private void addFolder(Path folder, boolean onlyArchives) throws Failure, IOException {
    List<Path> found = new ArrayList<>();
    listFiles(folder, !onlyArchives, found);
    Collections.sort(found);
    for (Path file : found) {
      if (!onlyArchives && isClass(file.toString())) {
        addClass(file.toString(), () -> Files.newInputStream(file));
      }
    }
    for (Path file : found) {
      if (isArchive(file.toString()) && !addArchive(file)) {
        warnUnreadable(file);
      }
    }
  }

  /** Links are followed, but no folder is entered twice, so a link that loops does no harm. */
  private void listFiles(Path folder, boolean deep, List<Path> found) throws IOException {
    if (deep) {
      visited.add(folder.toRealPath());
    }
    try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
      for (Path child : children) {
        if (Files.isRegularFile(child)) {
          found.add(child);
        } else if (deep && Files.isDirectory(child) && !visited.contains(child.toRealPath())) {
          listFiles(child, true, found);
        }
      }
    }
  }

  private boolean addArchive(Path file) throws Failure, IOException {
    Path real = file.toRealPath();
    if (!visited.add(real)) {
      return true;
    }
    JarFile archive = addEntries(file.toString(), file, JarFile.OPEN_READ, 1);
    Manifest manifest = archive == null ? null : archive.getManifest();
    String more = manifest == null ? null : manifest.getMainAttributes().getValue("Class-Path");
    StringTokenizer named = new StringTokenizer(more == null ? "" : more);
    while (named.hasMoreTokens()) {
      addFromManifest(real, named.nextToken());
    }
    return archive != null;
  }

  /** Skips a manifest's entry that does not exist, as a JVM does. */
  private void addFromManifest(Path archive, String reference) throws Failure, IOException {
    Path entry;
    try {
      URI location = archive.toUri().resolve(reference);
      if (!"file".equals(location.getScheme())) {
        return;
      }
      entry = Paths.get(location);
    } catch (IllegalArgumentException malformed) {
      return;
    }
    if (Files.isDirectory(entry) && !visited.contains(entry.toRealPath())) {
      addFolder(entry, false);
    } else if (Files.isRegularFile(entry) && !addArchive(entry)) {
      warnUnreadable(entry);
    }
  }

  /** Returns null if the file is no archive. */
  private @Nullable JarFile addEntries(String label, Path file, int mode, int depth)
      throws Failure, IOException {
    JarFile archive;
    try {
      archive = new JarFile(file.toFile(), false, mode);
    } catch (ZipException notAnArchive) {
      return null;
    }
    archives.add(archive);
    List<JarEntry> entries = Collections.list(archive.entries());
    for (JarEntry entry : entries) {
      if (isClass(entry.getName()) && !entry.getName().startsWith("META-INF/versions/")) {
        addClass(label + "!/" + entry.getName(), () -> archive.getInputStream(entry));
      }
    }
    for (JarEntry entry : entries) {
      if (isArchive(entry.getName()) && depth < MAX_NESTING) {
        addNested(label + "!/" + entry.getName(), () -> archive.getInputStream(entry), depth + 1);
      }
    }
    return archive;
  }

  private void addNested(String label, Source source, int depth) throws Failure, IOException {
    Path copy = Files.createTempFile("resilience-", ".jar");
    try {
      try (OutputStream out = Files.newOutputStream(copy)) {
        nestedBytes += copy(source, out, MAX_NESTED_BYTES - nestedBytes);
      }
      if (nestedBytes > MAX_NESTED_BYTES) {
        throw new Failure(label + ": the archives inside others come to more than 4 GB");
      }
      if (addEntries(label, copy, JarFile.OPEN_READ | JarFile.OPEN_DELETE, depth) == null) {
        warnUnreadable(label);
      }
    } finally {
      copy.toFile().delete();
    }
  }

  /** The file itself says which class it is, whatever folders it stands in. */
  private void addClass(String label, Source source) {
    try {
      String name = ClassFiles.parse(read(source)).getClassName();
      classes.putIfAbsent(name.replace('/', '.'), source);
    } catch (IOException | RuntimeException damaged) {
      warnUnreadable(label);
    }
  }

  private static byte[] read(Source source) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    if (copy(source, bytes, MAX_CLASS_BYTES) > MAX_CLASS_BYTES) {
      throw new IOException("a class file is larger than 64 MB");
    }
    return bytes.toByteArray();
  }

  /** Stops just past the limit, and returns how much it copied. */
  private static long copy(Source source, OutputStream out, long limit) throws IOException {
    long total = 0;
    byte[] buffer = new byte[8192];
    try (InputStream in = source.open()) {
      for (int count = in.read(buffer); count >= 0 && total <= limit; count = in.read(buffer)) {
        out.write(buffer, 0, count);
        total += count;
      }
    }
    return total;
  }

  private static boolean isClass(String name) {
    return name.endsWith(".class") && !name.endsWith("module-info.class");
  }

  private static boolean isArchive(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return lower.endsWith(".jar") || lower.endsWith(".war") || lower.endsWith(".ear");
  }

  @Override
  public void close() throws IOException {
    for (JarFile archive : archives) {
      archive.close();
    }
  }
}
