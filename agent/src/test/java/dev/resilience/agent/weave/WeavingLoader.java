package dev.resilience.agent.weave;

import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.Optional;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.utility.OpenedClassReader;

/** Defines classes with layers of advice in every method that has a body, synthetic ones too. */
final class WeavingLoader extends ClassLoader {
  private final Map<String, byte[]> files;
  private final int layers;
  int wovenMethods;
  int tooLarge;

  WeavingLoader(Map<String, byte[]> files, int layers) {
    super(getPlatformClassLoader());
    this.files = files;
    this.layers = layers;
  }

  /**
   * Loads and verifies a class, which HotSpot does before it lists members, but runs none of it.
   */
  Optional<Throwable> link(String name) {
    try {
      var unused = loadClass(name).getDeclaredConstructors();
      return Optional.empty();
    } catch (ClassNotFoundException | LinkageError | RuntimeException problem) {
      return Optional.of(problem);
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    byte[] file = files.get(name);
    if (file == null) {
      throw new ClassNotFoundException(name);
    }
    byte[] bytes = layers == 0 ? file : weave(file);
    return defineClass(name, bytes, 0, bytes.length);
  }

  private byte[] weave(byte[] file) {
    ClassReader reader = OpenedClassReader.of(file, true);
    WovenClass woven = new WovenClass(reader);
    for (MethodShape method : Members.read(reader).methods) {
      if (!Modifier.isAbstract(method.access) && !Modifier.isNative(method.access)) {
        wovenMethods++;
        for (int site = 0; site < layers; site++) {
          woven.advise(method, site);
        }
      }
    }
    byte[] bytes = woven.write();
    tooLarge += woven.tooLarge.size();
    return bytes;
  }
}
