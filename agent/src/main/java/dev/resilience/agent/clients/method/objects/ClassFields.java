package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.weave.PerClass;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The fields of one class, read through a lookup that no module or security manager stops. */
public final class ClassFields {
  private static final ClassValue<ClassFields> ALL =
      new PerClass<>(type -> Privileged.get(() -> new ClassFields(type)));

  /** Getters of the instance fields that refer to objects, those of the JDK's classes included. */
  final List<MethodHandle> references = new ArrayList<>();

  /** Getters of the instance fields that classes outside the JDK declare, of any type. */
  final List<MethodHandle> outsideJdk = new ArrayList<>();

  /** The number of instance fields. */
  int count;

  /** Whether some fields are missing here, since the class of one of them is. */
  boolean isIncomplete;

  private final List<Field> staticFields = new ArrayList<>();

  /** Made when first needed. Threads race to set it, to equal values. */
  private volatile @Nullable List<MethodHandle> statics;

  private ClassFields(Class<?> own) {
    // The fields of Reference are the collector's, and an enum constant stands for its name.
    for (Class<?> type = own;
        type != null && type != Reference.class;
        type = type.getSuperclass()) {
      try {
        for (Field field : type.getDeclaredFields()) {
          add(field, !isJdk(type) && !Enum.class.isAssignableFrom(own));
        }
      } catch (LinkageError missing) {
        isIncomplete = true;
      }
    }
  }

  private void add(Field field, boolean isOutsideJdk) {
    boolean isReference = !field.getType().isPrimitive();
    if (Modifier.isStatic(field.getModifiers())) {
      if (isReference && isOutsideJdk) {
        staticFields.add(field);
      }
      return;
    }
    count++;
    if (isReference) {
      references.add(getter(field));
    }
    if (isOutsideJdk) {
      outsideJdk.add(getter(field));
    }
  }

  static ClassFields of(Class<?> type) {
    return ALL.get(type);
  }

  /** Whether the JDK defines the class, so that its methods run none of the application's code. */
  public static boolean isJdk(Class<?> type) {
    return type.getName().startsWith("java.") || Privileged.loaderOf(type) == null;
  }

  /** Getters of the static references outside the JDK. Using one initializes its class. */
  List<MethodHandle> statics() {
    List<MethodHandle> known = statics;
    if (known == null) {
      known = staticFields.stream().map(ClassFields::getter).collect(Collectors.toList());
      statics = known;
    }
    return known;
  }

  private static MethodHandle getter(Field field) {
    try {
      MethodHandle direct = Access.lookup().unreflectGetter(field);
      boolean isStatic = Modifier.isStatic(field.getModifiers());
      return (isStatic ? MethodHandles.dropArguments(direct, 0, Object.class) : direct)
          .asType(MethodType.genericMethodType(1));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
