package dev.resilience.agent.weave;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * Puts an object of an ordinary class around each lambda that one place makes. The JVM lets no
 * agent change a lambda's own class, while the wrapper's is woven like any other that implements
 * the interface.
 */
final class LambdaWrapper implements Adapter {
  /** A constant would need a static initializer, for which every start would load the class. */
  static final class Wrappers implements Adapter.Factory {
    @Override
    public Adapter create(Site site) {
      return new LambdaWrapper(site);
    }
  }

  private static final String OBJECT = "java/lang/Object";
  private static final String FIELD = "lambda";
  private static final String FIELD_TYPE = "Ljava/lang/Object;";

  /** A serializable lambda has this method. The wrapper's static field of that name calls it. */
  private static final String WRITE_REPLACE = "writeReplace";

  /** Frameworks know a lambda by the start of this part of its class's name. */
  static final String NAME_PART = "$$Lambda$Guarded$";

  private final Class<?> holder;
  private final boolean capturesNothing;

  /** The wrapper's constructor, by the class of the lambda. */
  private final Map<Class<?>, MethodHandle> constructors = new ConcurrentHashMap<>();

  /** A lambda that captures nothing is one object for ever, and so is its wrapper. */
  private final Map<Object, Object> constants = new ConcurrentHashMap<>();

  private LambdaWrapper(Site site) {
    holder = site.type();
    capturesNothing = site.method.descriptor.startsWith("()");
  }

  @Override
  public @Nullable ResilienceCall enter(@Nullable Object none, @Nullable Object @Nullable [] made)
      throws Throwable {
    Object lambda = Objects.requireNonNull(Objects.requireNonNull(made)[0]);
    Object wrapper = capturesNothing ? constants.get(lambda) : null;
    if (wrapper == null) {
      wrapper = (Object) constructorFor(lambda.getClass()).invokeExact(lambda);
      Object first = capturesNothing ? constants.putIfAbsent(lambda, wrapper) : null;
      wrapper = first != null ? first : wrapper;
    }
    made[0] = wrapper;
    return null;
  }

  /** Takes no lock, since it loads classes. Threads that race keep the first wrapper class. */
  private MethodHandle constructorFor(Class<?> lambda) throws Throwable {
    MethodHandle known = constructors.get(lambda);
    if (known != null) {
      return known;
    }
    String name = holder.getName() + NAME_PART + ResilienceHook.newSite(); // The number is unique.
    MethodHandle writeReplace = writeReplaceOf(lambda);
    byte[] file = classFile(name.replace('.', '/'), lambda.getInterfaces(), writeReplace != null);
    MethodType define =
        MethodType.methodType(
            Class.class, String.class, byte[].class, int.class, int.class, ProtectionDomain.class);
    ProtectionDomain domain = Privileged.get(holder::getProtectionDomain);
    Class<?> wrapper =
        (Class<?>)
            Access.lookup()
                .findVirtual(ClassLoader.class, "defineClass", define)
                .invoke(Privileged.loaderOf(holder), name, file, 0, file.length, domain);
    if (writeReplace != null) {
      Access.lookup()
          .findStaticSetter(wrapper, WRITE_REPLACE, MethodHandle.class)
          .invoke(writeReplace);
    }
    MethodHandle made =
        Access.lookup()
            .findConstructor(wrapper, MethodType.methodType(void.class, Object.class))
            .asType(MethodType.genericMethodType(1));
    MethodHandle first = constructors.putIfAbsent(lambda, made);
    return first != null ? first : made;
  }

  private static @Nullable MethodHandle writeReplaceOf(Class<?> lambda)
      throws IllegalAccessException {
    for (Method method : Privileged.get(lambda::getDeclaredMethods)) {
      if (method.getName().equals(WRITE_REPLACE) && Modifier.isPrivate(method.getModifiers())) {
        return Access.lookup().unreflect(method).asType(MethodType.genericMethodType(1));
      }
    }
    return null;
  }

  private static byte[] classFile(String name, Class<?>[] interfaces, boolean isSerializable) {
    ClassWriter file = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    int access = Opcodes.ACC_FINAL | Opcodes.ACC_SUPER | Opcodes.ACC_SYNTHETIC;
    file.visit(Opcodes.V1_8, access, name, null, OBJECT, internalNames(interfaces));
    file.visitField(Opcodes.ACC_PRIVATE | Opcodes.ACC_FINAL, FIELD, FIELD_TYPE, null, null);

    MethodVisitor code = file.visitMethod(0, "<init>", "(" + FIELD_TYPE + ")V", null, null);
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitMethodInsn(Opcodes.INVOKESPECIAL, OBJECT, "<init>", "()V", false);
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitVarInsn(Opcodes.ALOAD, 1);
    code.visitFieldInsn(Opcodes.PUTFIELD, name, FIELD, FIELD_TYPE);
    end(code, Type.VOID_TYPE);

    if (isSerializable) {
      forwardWriteReplace(file, name);
    }

    Set<String> written = new HashSet<>();
    for (Class<?> implemented : interfaces) {
      for (Method method : Privileged.get(implemented::getMethods)) {
        if ((Modifier.isAbstract(method.getModifiers()) || method.isBridge())
            && !isOfObject(method)
            && written.add(method.getName() + Type.getMethodDescriptor(method))) {
          forward(file, name, implemented, method);
        }
      }
    }
    return file.toByteArray();
  }

  /**
   * The wrapper gives the lambda's own SerializedLambda. A JVM without the agent can read that, and
   * libraries call this method to learn what a method reference names.
   */
  private static void forwardWriteReplace(ClassWriter file, String name) {
    Type handle = Type.getType(MethodHandle.class);
    int access = Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC;
    file.visitField(access | Opcodes.ACC_STATIC, WRITE_REPLACE, handle.getDescriptor(), null, null);
    MethodVisitor code = file.visitMethod(access, WRITE_REPLACE, "()" + FIELD_TYPE, null, null);
    code.visitFieldInsn(Opcodes.GETSTATIC, name, WRITE_REPLACE, handle.getDescriptor());
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitFieldInsn(Opcodes.GETFIELD, name, FIELD, FIELD_TYPE);
    String descriptor = "(" + FIELD_TYPE + ")" + FIELD_TYPE;
    code.visitMethodInsn(
        Opcodes.INVOKEVIRTUAL, handle.getInternalName(), "invokeExact", descriptor, false);
    end(code, Type.getType(Object.class));
  }

  /** An interface may declare these again, as Comparator does. */
  private static boolean isOfObject(Method method) {
    return Arrays.stream(Object.class.getMethods())
        .anyMatch(
            own ->
                own.getName().equals(method.getName())
                    && Arrays.equals(own.getParameterTypes(), method.getParameterTypes()));
  }

  private static void forward(ClassWriter file, String name, Class<?> implemented, Method method) {
    String descriptor = Type.getMethodDescriptor(method);
    String owner = Type.getInternalName(implemented);
    // A bridge runs the interface's own. It is here to show which generic method is overridden.
    boolean isBridge = method.isBridge();
    int access = Opcodes.ACC_PUBLIC | (isBridge ? Opcodes.ACC_BRIDGE | Opcodes.ACC_SYNTHETIC : 0);
    MethodVisitor code =
        file.visitMethod(
            access, method.getName(), descriptor, null, internalNames(method.getExceptionTypes()));
    code.visitVarInsn(Opcodes.ALOAD, 0);
    if (!isBridge) {
      code.visitFieldInsn(Opcodes.GETFIELD, name, FIELD, FIELD_TYPE);
    }
    int slot = 1;
    for (Type parameter : Type.getArgumentTypes(descriptor)) {
      code.visitVarInsn(parameter.getOpcode(Opcodes.ILOAD), slot);
      slot += parameter.getSize();
    }
    code.visitMethodInsn(
        isBridge ? Opcodes.INVOKESPECIAL : Opcodes.INVOKEINTERFACE,
        owner,
        method.getName(),
        descriptor,
        true);
    end(code, Type.getReturnType(descriptor));
  }

  private static void end(MethodVisitor code, Type returned) {
    code.visitInsn(returned.getOpcode(Opcodes.IRETURN));
    code.visitMaxs(0, 0);
  }

  private static String[] internalNames(Class<?>[] types) {
    return Arrays.stream(types).map(Type::getInternalName).toArray(String[]::new);
  }
}
