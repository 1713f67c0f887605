package dev.resilience.agent.clients.jdkhttp.java11;

import static net.bytebuddy.jar.asm.Opcodes.ACC_FINAL;
import static net.bytebuddy.jar.asm.Opcodes.ACC_PUBLIC;
import static net.bytebuddy.jar.asm.Opcodes.ACC_SUPER;
import static net.bytebuddy.jar.asm.Opcodes.ALOAD;
import static net.bytebuddy.jar.asm.Opcodes.GETFIELD;
import static net.bytebuddy.jar.asm.Opcodes.INVOKESPECIAL;
import static net.bytebuddy.jar.asm.Opcodes.INVOKESTATIC;
import static net.bytebuddy.jar.asm.Opcodes.IRETURN;
import static net.bytebuddy.jar.asm.Opcodes.RETURN;
import static net.bytebuddy.jar.asm.Opcodes.V1_8;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.spi.GuardView;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Type;

/**
 * Knows the client's own body subscribers. The client asks those for their body on the spot, and
 * any other on a second thread. That handover costs more than all the guards together, so a {@link
 * WatchedBody} gets the client's mark of trust where the subscriber behind it has that.
 */
final class Subscribers {
  private static final String INTERNAL = "jdk.internal.net.http";
  private static final String TRUSTED = INTERNAL + ".ResponseSubscribers$TrustedSubscriber";

  private static final MethodType CONSTRUCTOR =
      MethodType.methodType(void.class, BodySubscriber.class, GuardView.class, BodyWatch.class);
  private static final MethodHandle WATCHED = constructorOfWatchedBody();

  // These two hand over nothing before the body is whole.
  private static final Class<?> COLLECTING = BodySubscribers.ofByteArray().getClass();
  private static final Class<?> DISCARDING = BodySubscribers.discarding().getClass();

  private Subscribers() {}

  /** Runs the initializer now, where a failure leaves requests unguarded and does not fail them. */
  static void initialize() {}

  /** Whether a second attempt can be given a fresh one, with no trace of a body cut short. */
  static boolean startsOver(BodySubscriber<?> subscriber) {
    return subscriber.getClass() == COLLECTING || subscriber.getClass() == DISCARDING;
  }

  @SuppressWarnings("unchecked") // The watched body has the type of the one behind it.
  static <T> WatchedBody<T> watched(BodySubscriber<T> own, GuardView guard, BodyWatch watch) {
    try {
      return (WatchedBody<T>) WATCHED.invokeExact(own, guard, watch);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private static MethodHandle constructorOfWatchedBody() {
    try {
      return MethodHandles.lookup()
          .findConstructor(watchedBodyClass(), CONSTRUCTOR)
          .asType(CONSTRUCTOR.changeReturnType(WatchedBody.class));
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** The mark is an interface in a package that is exported here to the agent's loader alone. */
  private static Class<?> watchedBodyClass() throws Throwable {
    Class<?> trusted;
    try {
      trusted = Class.forName(TRUSTED);
      trusted.getMethod("needsExecutor", BodySubscriber.class);
    } catch (ReflectiveOperationException versionWithoutTheMark) {
      return WatchedBody.class;
    }
    MethodType export = MethodType.methodType(void.class, String.class, Module.class);
    Access.lookup()
        .findVirtual(Module.class, "implAddExports", export)
        .invoke(trusted.getModule(), INTERNAL, Subscribers.class.getModule());
    return MethodHandles.lookup().defineClass(subclassThatIs(Type.getInternalName(trusted)));
  }

  /** The subclass has one method, {@code needsExecutor() { return needsExecutor(caller); }}. */
  private static byte[] subclassThatIs(String trusted) {
    String parent = Type.getInternalName(WatchedBody.class);
    String subscriber = Type.getDescriptor(BodySubscriber.class);
    ClassWriter file = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    file.visit(
        V1_8, ACC_FINAL | ACC_SUPER, parent + "$Trusted", null, parent, new String[] {trusted});

    String constructor = CONSTRUCTOR.toMethodDescriptorString();
    MethodVisitor code = file.visitMethod(0, "<init>", constructor, null, null);
    for (int slot = 0; slot <= CONSTRUCTOR.parameterCount(); slot++) {
      code.visitVarInsn(ALOAD, slot);
    }
    code.visitMethodInsn(INVOKESPECIAL, parent, "<init>", constructor, false);
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);

    code = file.visitMethod(ACC_PUBLIC, "needsExecutor", "()Z", null, null);
    code.visitVarInsn(ALOAD, 0);
    code.visitFieldInsn(GETFIELD, parent, "caller", subscriber);
    code.visitMethodInsn(INVOKESTATIC, trusted, "needsExecutor", "(" + subscriber + ")Z", true);
    code.visitInsn(IRETURN);
    code.visitMaxs(0, 0);
    return file.toByteArray();
  }
}
