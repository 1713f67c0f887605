package dev.resilience.agent.boot;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.AllPermission;
import java.security.CodeSource;
import java.security.Permissions;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.Enumeration;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/**
 * Loads the agent and its libraries from a folder of the jar, under names that no class path scan
 * takes for classes. Its parent has the JDK alone, so neither side sees the other's libraries.
 */
final class IsolatedLoader extends ClassLoader {
  private static final String FOLDER = "resilience-isolated/";

  static {
    registerAsParallelCapable();
  }

  private final JarFile jar;
  private final URL location;
  private final ProtectionDomain domain;

  IsolatedLoader(URL codeSource) throws IOException, URISyntaxException {
    super(platformLoader());
    this.location = fileOf(codeSource);
    this.jar = new JarFile(new File(location.toURI()), false);
    Permissions permissions = new Permissions();
    permissions.add(new AllPermission());
    this.domain =
        new ProtectionDomain(
            new CodeSource(location, (java.security.cert.Certificate[]) null), permissions);
  }

  /** JBoss Modules names a jar by its root folder, as in {@code jar:file:/agent.jar!/}. */
  private static URL fileOf(URL codeSource) throws MalformedURLException {
    String path = codeSource.getFile();
    return codeSource.getProtocol().equals("jar") && path.endsWith("!/")
        ? new URL(path.substring(0, path.length() - 2))
        : codeSource;
  }

  private static @Nullable ClassLoader platformLoader() {
    // Reflection would have the JDK parse getPlatformClassLoader's annotations, which takes 15 ms.
    for (ClassLoader each = getSystemClassLoader(); each != null; each = each.getParent()) {
      if (each.getClass()
          .getName()
          .equals("jdk.internal.loader.ClassLoaders$PlatformClassLoader")) {
        return each;
      }
    }
    try {
      return (ClassLoader) ClassLoader.class.getMethod("getPlatformClassLoader").invoke(null);
    } catch (ReflectiveOperationException java8) {
      return null; // Java 8's extension loader may have an old installation's libraries.
    }
  }

  private static String entryName(String resource) {
    return FOLDER + resource + (resource.endsWith(".class") ? "data" : "");
  }

  /** Looks in the jar first, since asking the parent would cost an exception for each class. */
  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    JarEntry entry =
        name.startsWith("java.")
            ? null
            : jar.getJarEntry(entryName(name.replace('.', '/') + ".class"));
    if (entry == null) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      byte[] bytes = new byte[(int) entry.getSize()];
      try (DataInputStream in = new DataInputStream(jar.getInputStream(entry))) {
        in.readFully(bytes);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
      return defineClass(name, bytes, 0, bytes.length, domain);
    }
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    JarEntry entry = jar.getJarEntry(entryName(name));
    try {
      return entry == null ? super.getResourceAsStream(name) : jar.getInputStream(entry);
    } catch (IOException e) {
      return null;
    }
  }

  @Override
  protected @Nullable URL findResource(String name) {
    try {
      return jar.getJarEntry(entryName(name)) == null
          ? null
          : new URL("jar:" + location + "!/" + entryName(name));
    } catch (MalformedURLException e) {
      return null;
    }
  }

  @Override
  protected Enumeration<URL> findResources(String name) {
    URL url = findResource(name);
    return Collections.enumeration(
        url == null ? Collections.emptyList() : Collections.singletonList(url));
  }
}
