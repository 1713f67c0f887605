package dev.resilience.agent.weave;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.agent.spi.WovenMethod;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.lang.reflect.Modifier;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One advice in one method of one loaded class. It keeps nothing of that class's loader alive. */
public final class Site implements WovenMethod {
  /** Adapters hold the application's classes, so each is kept by the class that it serves. */
  private static final ClassValue<Map<Site, Adapter>> ADAPTERS = new MapPerClass<>();

  /** The site whose advice the current thread is about to pass, once. */
  private static final ThreadLocal<Site> PASS = new ThreadLocal<>();

  private enum Wants {
    ARGUMENTS,
    NONE
  }

  public final RulebookView rulebook;
  public final String className;
  public final MethodShape method;
  final int number = ResilienceHook.newSite();

  private final @Nullable WeakReference<ClassLoader> loader;
  private final Adapter.Factory factory;

  /** Not volatile, since it is read on every call: a thread that misses it finds the same one. */
  private WeakReference<@Nullable Adapter> adapter = new WeakReference<>(null);

  /** Null while the adapter has to be asked. Shared in the same way. */
  private @Nullable Wants wants;

  private volatile WeakReference<@Nullable MethodHandle> body = new WeakReference<>(null);

  /** Spares every other site a look at {@link #PASS}. The thread that needs it has set it. */
  private boolean reentered;

  Site(RulebookView rulebook, ClassShape type, MethodShape method, Adapter.Factory factory) {
    this.rulebook = rulebook;
    this.className = type.name;
    this.loader = type.loader == null ? null : new WeakReference<>(type.loader);
    this.method = method;
    this.factory = factory;
  }

  boolean wantsArguments() {
    Wants lasting = wants;
    if (lasting != null) {
      return lasting == Wants.ARGUMENTS;
    }
    Adapter known = adapter.get();
    return known == null || known.wantsArguments();
  }

  @Nullable ResilienceCall enter(@Nullable Object receiver, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    if (reentered && PASS.get() == this) {
      PASS.remove();
      return null;
    }
    Adapter known = adapter.get();
    return (known != null ? known : createAdapter()).enter(receiver, arguments);
  }

  /** Takes no lock, since it loads classes; threads that race keep the first adapter. */
  private Adapter createAdapter() {
    CallStack stack = CallStack.beginOwnCalls();
    try {
      if (stack.isInNestedOwnCall()) {
        return Adapter.NONE;
      }
      Adapter made = Privileged.get(() -> factory.create(this));
      Adapter first = ADAPTERS.get(type()).putIfAbsent(this, made);
      made = first != null ? first : made;
      adapter = new WeakReference<>(made);
      if (!made.changesItsWants()) {
        wants = made.wantsArguments() ? Wants.ARGUMENTS : Wants.NONE;
      }
      return made;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError fault) {
      Causes.rethrowLackOfRoom(fault); // The next call tries again.
      rulebook.environment.events.fault(this, fault);
      adapter = new WeakReference<>(Adapter.NONE);
      return Adapter.NONE;
    } finally {
      stack.endOwnCalls();
    }
  }

  boolean isUnloaded() {
    return loader != null && loader.get() == null;
  }

  /** Lets the adapter go, when the agent does. */
  void close() {
    if (adapter.get() != null && adapter.get() != Adapter.NONE && !isUnloaded()) {
      ADAPTERS.get(type()).remove(this);
    }
  }

  @Override
  public Class<?> type() {
    try {
      return Privileged.get(
          () -> Class.forName(className, false, loader == null ? null : loader.get()));
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public String className() {
    return className;
  }

  @Override
  public String name() {
    return method.sourceName;
  }

  /** Loads only the type of the result, since an application may lack that of a parameter. */
  public Class<?> returnType() {
    String descriptor = "(" + method.descriptor.substring(method.descriptor.indexOf(')'));
    return Privileged.get(
            () -> MethodType.fromMethodDescriptorString(descriptor, type().getClassLoader()))
        .returnType();
  }

  /** Loads the types of the parameters and the result. */
  public MethodType methodType() {
    return Privileged.get(
        () -> MethodType.fromMethodDescriptorString(method.descriptor, type().getClassLoader()));
  }

  @Override
  public @Nullable Object invoke(@Nullable Object receiver, @Nullable Object[] arguments)
      throws Throwable {
    MethodHandle handle = body.get();
    if (handle == null) {
      handle = findBody();
      body = new WeakReference<>(handle);
    }
    reentered = true;
    PASS.set(this);
    try {
      return (Object) handle.invokeExact(receiver, arguments);
    } finally {
      PASS.remove();
    }
  }

  private MethodHandle findBody() throws ReflectiveOperationException {
    Class<?> type = type();
    MethodHandle direct =
        Modifier.isStatic(method.access)
            ? MethodHandles.dropArguments(
                Access.lookup().findStatic(type, method.name, methodType()).asFixedArity(),
                0,
                Object.class)
            : Access.lookup().findSpecial(type, method.name, methodType(), type).asFixedArity();
    return direct
        .asType(direct.type().generic())
        .asSpreader(Object[].class, direct.type().parameterCount() - 1);
  }

  @Override
  public String toString() {
    return className + "." + method.sourceName;
  }
}
