package dev.resilience.agent.weave;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.ClassFiles;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/**
 * Reads class files from the class path in the way that the JDK's application loader does. That
 * takes a quarter of the time of asking the loader for a resource, which first searches every
 * module of the JDK and then opens the jar a second time.
 */
final class ClassPathFiles implements ClassFiles.Source {
  private static final String APPLICATION_LOADER =
      "jdk.internal.loader.ClassLoaders$AppClassLoader";

  /** This is no constant, since a static initializer must not meet a transformer's full stack. */
  private static volatile @Nullable ClassPathFiles instance;

  private final @Nullable Object classPath;
  private final @Nullable MethodHandle getResource;

  private ClassPathFiles(ClassLoader loader) {
    Object found = null;
    MethodHandle method = null;
    try {
      found = Fields.follow(loader, "ucp");
      if (found != null) {
        method =
            Access.lookup()
                .unreflect(found.getClass().getMethod("getResource", String.class))
                .asType(MethodType.genericMethodType(2));
      }
    } catch (ReflectiveOperationException | RuntimeException anotherJdk) {
      // Every file is then read as a resource.
    }
    classPath = found;
    getResource = method;
  }

  /** Does what {@link ClassFiles#read} does, for any loader. */
  static byte @Nullable [] read(@Nullable ClassLoader loader, String className) throws IOException {
    // The JDK's own copy of a class comes before one on the class path.
    if (loader == null
        || !loader.getClass().getName().equals(APPLICATION_LOADER)
        || ClassShape.hasJdkName(className)) {
      return ClassFiles.read(loader, className);
    }
    ClassPathFiles files = instance;
    if (files == null) {
      files = new ClassPathFiles(loader);
      instance = files;
    }
    return ClassFiles.read(loader, className, files);
  }

  @Override
  public byte @Nullable [] find(String path) {
    Object resource = resourceAt(path);
    return resource == null ? null : (byte[]) Fields.call(resource, "getBytes");
  }

  private @Nullable Object resourceAt(Object path) {
    try {
      return getResource == null ? null : (Object) getResource.invokeExact(classPath, path);
    } catch (Error error) {
      throw error;
    } catch (Throwable unreadable) {
      return null;
    }
  }
}
