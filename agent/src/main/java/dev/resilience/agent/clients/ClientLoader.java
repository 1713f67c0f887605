package dev.resilience.agent.clients;

import dev.resilience.agent.boot.ClassFiles;
import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Relocation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Defines one package of typed adapters, where they see the agent and the application's client. */
final class ClientLoader extends ClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final String factory;
  private final List<String> packages;
  private final Relocation relocation;

  ClientLoader(
      @Nullable ClassLoader application,
      String factory,
      List<String> shared,
      Relocation relocation) {
    super(application);
    this.factory = factory;
    this.relocation = relocation;
    this.packages = new ArrayList<>(shared);
    packages.add(packageOf(factory));
  }

  /** Throws unless all that the adapters use of the client is there. */
  Adapter.Factory link() throws ReflectiveOperationException {
    LinkCheck check = new LinkCheck(this);
    check.check(factory);
    Adapter.Factory adapters =
        loadClass(factory).asSubclass(Adapter.Factory.class).getConstructor().newInstance();
    for (String name : check.seen) {
      if (defines(name)) {
        initialize(name);
      }
    }
    return adapters;
  }

  /**
   * An initializer that meets a full heap or stack breaks its class for good. Here that only costs
   * this loader, since the next call links the adapters anew.
   */
  private void initialize(String name) throws ClassNotFoundException {
    try {
      Class.forName(name, true, this);
    } catch (LinkageError needsWhatThisVersionLacks) {
      // Its first use, if there is one, fails in the same way and reports that.
      Causes.rethrowLackOfRoom(needsWhatThisVersionLacks);
    }
  }

  boolean defines(String name) {
    return packages.contains(packageOf(name));
  }

  private static String packageOf(String name) {
    return name.substring(0, name.lastIndexOf('.') + 1);
  }

  static boolean isAgents(String name) {
    return name.startsWith("dev.resilience.agent.") || name.startsWith("dev.resilience.rules.");
  }

  byte[] bytesOf(String name) throws ClassNotFoundException {
    try {
      byte[] bytes = ClassFiles.read(ClientLoader.class.getClassLoader(), name);
      if (bytes == null) {
        throw new ClassNotFoundException(name);
      }
      return relocation.apply(bytes);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return Privileged.get(() -> load(name));
  }

  private Class<?> load(String name) throws ClassNotFoundException {
    if (!defines(name)) {
      // The application's loader may pass on java.* alone, or know a part of the JDK otherwise.
      boolean ours =
          isAgents(name)
              || name.startsWith("java.")
              || name.startsWith("sun.reflect.")
              || name.startsWith("jdk.internal.");
      return Class.forName(name, false, ours ? ClientLoader.class.getClassLoader() : getParent());
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      byte[] bytes = bytesOf(name);
      return defineClass(name, bytes, 0, bytes.length, ClientLoader.class.getProtectionDomain());
    }
  }
}
