package dev.resilience.agent.weave;

import net.bytebuddy.jar.asm.Opcodes;

/**
 * Gives the name that a Kotlin function has in its source, which the compiler may have added to.
 */
public final class KotlinNames {
  /** The compiler puts this annotation on each class. */
  public static final String METADATA = "kotlin.Metadata";

  private static final int HASH_LENGTH = 7;

  private KotlinNames() {}

  /**
   * A function that takes or returns a value class gets a hyphen and a hash, which no Java name can
   * have. An internal one is public, and gets a dollar sign and its module's name after that.
   */
  public static String inSource(String name, int access, boolean isInKotlinClass) {
    int dollar = name.indexOf('$');
    boolean isInternal =
        isInKotlinClass
            && dollar > 0
            && (access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_SYNTHETIC)) == Opcodes.ACC_PUBLIC;
    if (dollar >= 0 && !isInternal) {
      return name;
    }
    String plain = isInternal ? name.substring(0, dollar) : name;
    int hyphen = plain.indexOf('-');
    boolean isMangled =
        hyphen > 0 && (plain.length() - hyphen - 1 == HASH_LENGTH || plain.endsWith("-impl"));
    return isMangled ? plain.substring(0, hyphen) : plain;
  }
}
