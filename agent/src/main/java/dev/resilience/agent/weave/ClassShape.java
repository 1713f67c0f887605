package dev.resilience.agent.weave;

import dev.resilience.agent.boot.ClassFiles;
import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.spi.CallStack;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * A class as pointcuts see it, whether it is loading or loaded. Its supertypes and methods are read
 * from class files when asked for, so nothing gets loaded. It keeps its loader alive: do not store
 * it.
 */
public final class ClassShape {
  private static final int MAX_CACHED = 20_000;
  private static final int INVOKE_DYNAMIC_TAG = 18;
  private static final String[] JDK_PACKAGES = {
    "java.", "javax.", "jdk.", "sun.", "com.sun.", "org.w3c.", "org.xml.", "org.ietf.", "org.omg."
  };

  private static final @Nullable ClassLoader PLATFORM_LOADER =
      ClassShape.class.getClassLoader().getParent();

  /** A hierarchy that is deeper than this may be circular. */
  private static final int MAX_DEPTH = 64;

  /** What is remembered of a class file. */
  private static final class Header {
    /** The superclass comes first. */
    final List<String> supertypes = new ArrayList<>(2);

    boolean hasFile;

    /** The last question of {@link #mayBeAny} that was answered with no. Races only repeat work. */
    @Nullable Object refuted;
  }

  /** The headers by the loader that was asked, and then by the class's name. */
  private static final WeakIdentityMap<ClassLoader, Map<String, Header>> HEADERS =
      new WeakIdentityMap<>();

  public final String name;
  final @Nullable ClassLoader loader;
  private final @Nullable Class<?> loaded;
  private byte @Nullable [] bytes;
  private @Nullable ClassReader reader;
  private @Nullable Members members;
  private @Nullable String text;
  private @Nullable List<ClassShape> hierarchy;
  private @Nullable Map<String, Header> headers;
  private boolean readsJdkSupertypes;

  /** Give the bytes, the class, or both. With neither, the loader is asked for the class file. */
  public ClassShape(
      String name,
      @Nullable ClassLoader loader,
      @Nullable Class<?> loaded,
      byte @Nullable [] bytes) {
    this.name = name;
    this.loader = loader;
    this.loaded = loaded;
    this.bytes = bytes;
  }

  public static ClassShape of(Class<?> loaded) {
    return new ClassShape(loaded.getName(), Privileged.loaderOf(loaded), loaded, null);
  }

  /** Whether the name is in one of the packages that the JDK uses. */
  public static boolean hasJdkName(String className) {
    for (String prefix : JDK_PACKAGES) {
      if (className.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the name is one that a proxy or a lambda gets. */
  public static boolean isGenerated(String className) {
    return className.contains("$Proxy") || className.contains("$$");
  }

  /** The same class, with a {@link #hierarchy} that goes on through the JDK's types. */
  public ClassShape withJdkSupertypes() {
    if (loaded != null || readsJdkSupertypes) {
      return this;
    }
    ClassShape same = new ClassShape(name, loader, null, bytes);
    same.readsJdkSupertypes = true;
    return same;
  }

  public boolean isJdk() {
    return name.startsWith("java.")
        || ((loader == null || loader == PLATFORM_LOADER) && hasJdkName(name));
  }

  public boolean isInterface() {
    ClassReader file = reader();
    return file != null && (file.getAccess() & Opcodes.ACC_INTERFACE) != 0;
  }

  /** Whether the JVM has the class already, so that its supertypes cost nothing to find. */
  public boolean isLoaded() {
    return loaded != null;
  }

  /** False only if the class file is at hand and holds no such ASCII text. */
  public boolean mayMention(String ascii) {
    if (text == null && bytes != null) {
      text = new String(bytes, StandardCharsets.ISO_8859_1);
    }
    return text == null || text.contains(ascii);
  }

  /** False only if the class file is at hand and holds none of these names. */
  public boolean mayMention(MethodNames names) {
    byte[] file = bytes;
    return file == null || names.mayBeIn(file);
  }

  /** The list is empty if the class has no file. */
  public List<MethodShape> methods() {
    return members().methods;
  }

  /**
   * The instructions with which the class makes lambdas and method references. Each has the name of
   * the interface's method, takes what is captured, and returns the interface. The list is empty
   * unless the class file is at hand.
   */
  public List<MethodShape> lambdas() {
    ClassReader file = bytes == null ? null : reader();
    List<MethodShape> found = new ArrayList<>(0);
    char[] buffer = null;
    for (int i = 1; file != null && i < file.getItemCount(); i++) {
      int item = file.getItem(i); // 0 for the second half of a long or a double.
      if (item != 0 && file.readByte(item - 1) == INVOKE_DYNAMIC_TAG) {
        buffer = buffer == null ? new char[file.getMaxStringLength()] : buffer;
        int nameAndType = file.getItem(file.readUnsignedShort(item + 2));
        String descriptor = file.readUTF8(nameAndType + 2, buffer);
        if (descriptor.contains(")L") && !descriptor.endsWith(")Ljava/lang/String;")) {
          found.add(
              new MethodShape(Opcodes.ACC_STATIC, file.readUTF8(nameAndType, buffer), descriptor));
        }
      }
    }
    return found;
  }

  /** Whether the class is not abstract, and has a constructor with this descriptor. */
  public boolean canBeMadeWith(String descriptor) {
    ClassReader file = reader();
    return file != null
        && (file.getAccess() & Opcodes.ACC_ABSTRACT) == 0
        && members().constructors.contains(descriptor);
  }

  public List<String> annotations() {
    return members().annotations;
  }

  private Members members() {
    if (members == null) {
      ClassReader file = reader();
      members = file == null ? Members.NONE : Members.read(file);
    }
    return members;
  }

  @Nullable ClassReader reader() {
    if (bytes == null) {
      CallStack stack = CallStack.beginOwnCalls();
      try {
        bytes = Privileged.get(() -> ClassPathFiles.read(loader, name));
      } catch (IOException | RuntimeException unreadable) {
        return null; // A web app's loader throws once it is stopped.
      } finally {
        stack.endOwnCalls();
      }
    }
    if (reader == null && bytes != null) {
      reader = ClassFiles.parse(bytes);
    }
    return reader;
  }

  /**
   * This class, then all its supertypes but {@code Object}. Unless it is loaded, the JDK's own
   * types end the search: reading their files costs more than loading them.
   */
  public List<ClassShape> hierarchy() {
    if (hierarchy == null) {
      List<ClassShape> found = new ArrayList<>();
      Set<String> seen = new HashSet<>();
      found.add(this);
      seen.add("java.lang.Object");
      for (int i = 0; i < found.size(); i++) {
        found.get(i).addDirectSupertypes(found, seen);
      }
      hierarchy = found;
    }
    return hierarchy;
  }

  private void addDirectSupertypes(List<ClassShape> found, Set<String> seen) {
    if (loaded == null) {
      for (String supertype : directSupertypes()) {
        if (seen.add(supertype)) {
          found.add(supertype(supertype));
        }
      }
      return;
    }
    Class<?> parent = loaded.getSuperclass();
    if (parent != null && seen.add(parent.getName())) {
      found.add(of(parent));
    }
    for (Class<?> implemented : loaded.getInterfaces()) {
      if (seen.add(implemented.getName())) {
        found.add(of(implemented));
      }
    }
  }

  /**
   * The class that this one's loader has a file for, under a name with a dot for each {@code $}.
   */
  public @Nullable ClassShape neighbour(String dottedName) {
    StringBuilder candidate = new StringBuilder(dottedName);
    while (true) {
      ClassShape type = supertype(candidate.toString());
      int dot = candidate.lastIndexOf(".");
      if (type.reader() != null) {
        return type;
      } else if (dot < 0) {
        return null;
      }
      candidate.setCharAt(dot, '$');
    }
  }

  /** Returns a type that this class names, as this class's loader sees it. */
  public ClassShape supertype(String supertype) {
    ClassShape shape = new ClassShape(supertype, loader, null, null);
    shape.readsJdkSupertypes = readsJdkSupertypes;
    shape.headers = headers;
    return shape;
  }

  /** Reads the names from the class file. The superclass comes first. */
  public List<String> directSupertypes() {
    return endsSearch() ? Collections.emptyList() : header().supertypes;
  }

  private boolean endsSearch() {
    return bytes == null
        && !readsJdkSupertypes
        && (name.startsWith("java.") || name.startsWith("javax.sql."));
  }

  private Header header() {
    if (headers == null) {
      ClassLoader key = loader == null ? ClassShape.class.getClassLoader() : loader;
      headers = HEADERS.get(key);
      headers = headers != null ? headers : HEADERS.putIfAbsent(key, new ConcurrentHashMap<>());
    }
    Header header = headers.get(name);
    // A subclass may have asked in vain for the file of a class that is now being defined.
    if (header == null || (!header.hasFile && bytes != null)) {
      ClassReader file = reader();
      header = new Header();
      header.hasFile = file != null;
      if (file != null && file.getSuperName() != null) {
        header.supertypes.add(file.getSuperName().replace('/', '.'));
        for (String implemented : file.getInterfaces()) {
          header.supertypes.add(implemented.replace('/', '.'));
        }
      }
      if (headers.size() >= MAX_CACHED) {
        headers.clear();
      }
      headers.put(name, header);
    }
    return header;
  }

  /**
   * Returns false only if the test fails for all of the {@link #hierarchy}. That is remembered for
   * each type, so a class that is loading costs only a look at its direct supertypes.
   *
   * @param question stands for the test, and is kept, so it must refer to nothing
   */
  public boolean mayBeAny(Predicate<ClassShape> test, Object question) {
    return loaded != null || readsJdkSupertypes || mayBeAny(test, question, 0);
  }

  private boolean mayBeAny(Predicate<ClassShape> test, Object question, int depth) {
    if (endsSearch()) {
      return test.test(this);
    }
    Header header = header();
    if (header.refuted == question) {
      return false;
    }
    if (!header.hasFile || depth > MAX_DEPTH || test.test(this)) {
      return true;
    }
    for (int i = 0; i < header.supertypes.size(); i++) {
      String supertype = header.supertypes.get(i);
      if (!supertype.equals("java.lang.Object")
          && supertype(supertype).mayBeAny(test, question, depth + 1)) {
        return true;
      }
    }
    header.refuted = question;
    return false;
  }

  /** Whether this class is the named one or a subtype of it. */
  public boolean isA(String className) {
    for (ClassShape type : hierarchy()) {
      if (type.name.equals(className)) {
        return true;
      }
    }
    return false;
  }
}
