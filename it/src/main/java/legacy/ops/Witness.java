package legacy.ops;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/** A second agent, loaded after ours, that sees each version of {@link Shop} that the JVM gets. */
public final class Witness implements ClassFileTransformer {
  private static volatile String latest = "";

  private Witness() {}

  public static void agentmain(String options, Instrumentation instrumentation)
      throws UnmodifiableClassException {
    instrumentation.addTransformer(new Witness(), true);
    instrumentation.retransformClasses(Shop.class);
  }

  public static boolean shopIsWoven() {
    return latest.contains("java/lang/ResilienceHook");
  }

  @Override
  public byte @Nullable [] transform(
      ClassLoader loader, String name, Class<?> loaded, ProtectionDomain domain, byte[] bytes) {
    if ("legacy/ops/Shop".equals(name)) {
      latest = new String(bytes, StandardCharsets.ISO_8859_1);
    }
    return null;
  }
}
