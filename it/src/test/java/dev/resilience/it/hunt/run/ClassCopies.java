package dev.resilience.it.hunt.run;

import dev.resilience.it.harness.Build;
import dev.resilience.it.hunt.generate.Scenario;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Program;
import legacy.hunt.services.Initialized;
import legacy.hunt.services.Service;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.SimpleRemapper;

/** Makes a run's own classes, as renamed copies of the application's patterns. */
final class ClassCopies {
  private static final ClassReader SERVICE = read(Service.class);
  private static final ClassReader INITIALIZED = read(Initialized.class);

  private ClassCopies() {}

  static Map<String, byte[]> of(Scenario scenario, int run) {
    Map<String, byte[]> classes = new HashMap<>();
    for (int service = 0; service < scenario.setup().services.size(); service++) {
      classes.computeIfAbsent(Program.serviceClass(run, service), name -> copy(SERVICE, name));
    }
    scenario
        .steps()
        .filter(step -> step.kind == Kind.INITIALIZE)
        .map(step -> Program.initializedClass(run, step))
        .forEach(name -> classes.put(name, copy(INITIALIZED, name)));
    return classes;
  }

  private static byte[] copy(ClassReader pattern, String name) {
    ClassWriter copy = new ClassWriter(0);
    SimpleRemapper renaming = new SimpleRemapper(pattern.getClassName(), name.replace('.', '/'));
    pattern.accept(new ClassRemapper(copy, renaming), ClassReader.SKIP_DEBUG);
    return copy.toByteArray();
  }

  private static ClassReader read(Class<?> pattern) {
    Path file = Build.applicationClasses().resolve(Type.getInternalName(pattern) + ".class");
    try {
      return new ClassReader(Files.readAllBytes(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
