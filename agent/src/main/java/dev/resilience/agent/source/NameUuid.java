package dev.resilience.agent.source;

import static java.lang.invoke.MethodType.methodType;

import dev.resilience.agent.boot.Access;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigestSpi;
import java.util.UUID;

/** Makes the same UUID from a name as {@link UUID#nameUUIDFromBytes} does. */
final class NameUuid {
  private NameUuid() {}

  static UUID of(String name) {
    byte[] text = name.getBytes(StandardCharsets.UTF_8);
    ByteBuffer hash;
    try {
      hash = ByteBuffer.wrap(md5(text));
    } catch (Throwable anotherJdk) {
      return UUID.nameUUIDFromBytes(text);
    }
    // These bits mark a UUID as made from a name.
    hash.put(6, (byte) ((hash.get(6) & 0x0f) | 0x30)).put(8, (byte) ((hash.get(8) & 0x3f) | 0x80));
    return new UUID(hash.getLong(), hash.getLong());
  }

  /**
   * Uses the JDK's implementation directly. MessageDigest would start the security providers before
   * the application can choose its own.
   */
  private static byte[] md5(byte[] text) throws Throwable {
    MethodHandles.Lookup any = Access.lookup();
    Object digest =
        any.findConstructor(Class.forName("sun.security.provider.MD5"), methodType(void.class))
            .invoke();
    any.findVirtual(
            MessageDigestSpi.class,
            "engineUpdate",
            methodType(void.class, byte[].class, int.class, int.class))
        .invoke(digest, text, 0, text.length);
    return (byte[])
        any.findVirtual(MessageDigestSpi.class, "engineDigest", methodType(byte[].class))
            .invoke(digest);
  }
}
