package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.PerClass;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads the code of a future's class, to learn whether its {@code get} only waits and reads. The
 * agent may call such a method on any thread and as often as it likes. Other futures do their work
 * there: they read a response, say, or use the caller's thread locals.
 */
public final class FutureCode {
  private static final int MAX_METHODS = 100;
  private static final int MAX_WRAPPERS = 4;

  /** The futures of Netty and of Kafka 2 write only to keep track of who is waiting. */
  private static final Pattern KNOWN_WAITS =
      Pattern.compile(".*io/netty/util/concurrent/\\w+\\.(get|await)|.*/KafkaFutureImpl\\.get");

  /** The JDK's methods that change nothing but a lock, or the text or exception being built. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          "java/lang/(Object|String\\w*|Boolean|Integer|Long|Math|Enum|Class)\\..*"
              + "|java/lang/(System\\.(nanoTime|currentTimeMillis)|Thread\\.(interrupt|current|sleep).*)"
              + "|java/.*(Exception|Error|Throwable)\\..*"
              + "|java/util/(Objects|concurrent/TimeUnit|concurrent/locks/\\w+)\\..*"
              + "|java/util/concurrent/(CountDownLatch\\.(await|getCount)|atomic/\\w+\\.get)"
              + "|java/util/concurrent/\\w*Future\\w*\\.(get|isDone|isCancelled)");

  private static final ClassValue<Boolean> ONLY_READS =
      new PerClass<>(type -> new FutureCode(type).getOnlyReads());

  private final Class<?> type;

  /** The name of the future's class, as class files write it. */
  private final String future;

  private final Set<String> followed = new HashSet<>();

  private FutureCode(Class<?> type) {
    this.type = type;
    future = Type.getInternalName(type);
  }

  /**
   * Whether asking this future for its outcome changes nothing, there or in those that it wraps.
   */
  public static boolean onlyReads(Future<?> future) {
    try {
      return onlyReads(future, MAX_WRAPPERS);
    } catch (RuntimeException unreadable) {
      return false;
    }
  }

  private static boolean onlyReads(Object future, int wrappers) {
    if (ClassFields.isJdk(future.getClass()) || future instanceof ForkJoinTask) {
      return true; // The get of a ForkJoinTask is final.
    }
    return ONLY_READS.get(future.getClass())
        && wrappers > 0
        && Parts.of(future, 1).stream()
            .filter(part -> part instanceof Future && part != future)
            .allMatch(wrapped -> onlyReads(wrapped, wrappers - 1));
  }

  private boolean getOnlyReads() {
    return onlyReads(future, "get", "()Ljava/lang/Object;");
  }

  /**
   * Follows a call. A method whose code cannot be found, such as an interface's, may do anything.
   */
  private boolean onlyReads(String owner, String name, String descriptor) {
    String method = owner + "." + name;
    if (KNOWN_WAITS.matcher(method).matches() || !followed.add(method + descriptor)) {
      return true;
    }
    if (owner.startsWith("java/")) {
      return HARMLESS.matcher(method).matches();
    }
    ClassReader file = LoadedClasses.fileOf(Privileged.loaderOf(type), owner);
    if (file == null || followed.size() > MAX_METHODS) {
      return false;
    }
    Body body = new Body(name, descriptor);
    file.accept(body, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    return body.isFound ? !body.acts : onlyReads(file.getSuperName(), name, descriptor);
  }

  /** A call that names a supertype of the future goes to what the future's own class has. */
  private String targetOf(int opcode, String owner) {
    boolean isVirtual = opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE;
    boolean isOwn = !owner.startsWith("java/") && ClassShape.of(type).isA(owner.replace('/', '.'));
    return isVirtual && isOwn ? future : owner;
  }

  /** Finds one method in a class file, and sees whether it does more than read. */
  private final class Body extends ClassVisitor {
    private final String name;
    private final String descriptor;
    boolean isFound;
    boolean acts;

    Body(String name, String descriptor) {
      super(Opcodes.ASM9);
      this.name = name;
      this.descriptor = descriptor;
    }

    @Override
    public @Nullable MethodVisitor visitMethod(
        int access, String declared, String declaredAs, String signature, String[] exceptions) {
      if (!declared.equals(name) || !declaredAs.equals(descriptor)) {
        return null;
      }
      isFound = true;
      acts = (access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE)) != 0;
      return new MethodVisitor(api) {
        @Override
        public void visitFieldInsn(int opcode, String owner, String field, String fieldType) {
          acts |=
              opcode == Opcodes.PUTSTATIC || (opcode == Opcodes.PUTFIELD && !name.equals("<init>"));
        }

        @Override
        public void visitMethodInsn(
            int opcode, String owner, String called, String calledAs, boolean isInterface) {
          acts = acts || !onlyReads(targetOf(opcode, owner), called, calledAs);
        }
      };
    }
  }
}
