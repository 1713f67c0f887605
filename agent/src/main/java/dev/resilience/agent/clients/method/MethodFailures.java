package dev.resilience.agent.clients.method;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.clients.method.objects.ByName;
import dev.resilience.agent.clients.results.ResultTypes;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.sql.SqlFailures;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.Site;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives a method's rejections and timeouts an exception class that its callers were written for.
 */
public final class MethodFailures {
  /** The parameters of the constructors that can make such an exception, the best first. */
  public static final List<MethodType> CONSTRUCTORS =
      Collections.unmodifiableList(
          Arrays.asList(
              MethodType.methodType(void.class, String.class, Throwable.class),
              MethodType.methodType(void.class, String.class, Exception.class),
              MethodType.methodType(void.class, String.class),
              MethodType.methodType(void.class, Throwable.class),
              MethodType.methodType(void.class)));

  public static final String NO_CONSTRUCTOR =
      "it is abstract, or has no constructor that takes a message, a cause, both or nothing";

  private static final List<String> IO_REJECTION_TYPES =
      Arrays.asList("java.io.IOException", "java.net.SocketException", "java.net.ConnectException");
  private static final List<String> IO_TIMEOUT_TYPES =
      Arrays.asList(
          "java.io.IOException",
          "java.io.InterruptedIOException",
          "java.net.SocketTimeoutException");
  private static final String SQL = "java.sql.SQLException";

  /**
   * Checked exceptions that mean that the other side failed. A second name is the subclass that
   * says so, where the first also has business errors among its subclasses.
   */
  private static final String[][] OTHER_SIDE_FAILED = {
    {"java.rmi.RemoteException"},
    {"javax.jms.JMSException"},
    {"jakarta.jms.JMSException"},
    {"javax.naming.NamingException", "javax.naming.CommunicationException"},
    {"javax.naming.CommunicationException"},
    {"javax.naming.ServiceUnavailableException"},
    {"javax.mail.MessagingException"},
    {"jakarta.mail.MessagingException"},
    {"javax.xml.soap.SOAPException"},
    {"jakarta.xml.soap.SOAPException"},
    {"javax.xml.rpc.ServiceException"},
    {"javax.resource.ResourceException", "javax.resource.spi.CommException"},
    {"jakarta.resource.ResourceException", "jakarta.resource.spi.CommException"},
    {"org.apache.axis.AxisFault"},
    {"org.apache.axis2.AxisFault"},
    {"org.apache.thrift.TException", "org.apache.thrift.transport.TTransportException"},
    {"org.apache.thrift.transport.TTransportException"},
    {"org.apache.xmlrpc.XmlRpcException"},
    {"org.apache.solr.client.solrj.SolrServerException"},
    {"org.apache.commons.mail.EmailException"},
    {"com.jcraft.jsch.JSchException"},
    {"java.net.SocketException"},
    {"java.net.SocketTimeoutException"},
    {"java.io.InterruptedIOException"},
    {"java.util.concurrent.TimeoutException"}
  };

  private final Site site;

  /** The exception classes loaded so far, by the name that a rule or the table gives. */
  private final Map<String, Class<?>> loaded = new ConcurrentHashMap<>();

  MethodFailures(Site site) {
    this.site = site;
  }

  static boolean meansOtherSideFailed(String className) {
    return Arrays.stream(OTHER_SIDE_FAILED).anyMatch(names -> names[0].equals(className));
  }

  Throwable rejection(String message) {
    for (String declared : site.method.exceptions) {
      if (IO_REJECTION_TYPES.contains(declared)) {
        return IoFailures.rejection(message);
      }
      if (declared.equals(SQL)) {
        return SqlFailures.rejection(message);
      }
    }
    return asDeclared(UncheckedFailures.rejection(message));
  }

  Throwable timeout(String message, @Nullable Throwable cause) {
    for (String declared : site.method.exceptions) {
      if (IO_TIMEOUT_TYPES.contains(declared)) {
        return IoFailures.timeout(message, cause);
      }
      if (declared.equals(SQL)) {
        return SqlFailures.timeout(message, cause);
      }
    }
    return asDeclared(UncheckedFailures.timeout(message, cause));
  }

  private Throwable asDeclared(Throwable ours) {
    for (int i = 0; !site.method.exceptions.isEmpty() && i < OTHER_SIDE_FAILED.length; i++) {
      String[] names = OTHER_SIDE_FAILED[i];
      if (site.method.exceptions.contains(names[0])) {
        return as(names[names.length - 1], ours);
      }
    }
    return ours;
  }

  /** For the log: why callers cannot be given the class that a rule's {@code throw} names. */
  @Nullable String problemWith(String className) {
    try {
      constructorOf(load(className));
      return null;
    } catch (ReflectiveOperationException | LinkageError e) {
      return "cannot throw " + className + ": " + e.getMessage();
    }
  }

  /**
   * An exception of the named class. Ours is its cause, by which outer guards know it. If that
   * class does not fit, ours stands.
   */
  Throwable as(String className, Throwable ours) {
    try {
      Class<?> type = load(className);
      return type.isInstance(ours) ? ours : make(constructorOf(type), ours);
    } catch (Throwable doesNotFit) {
      return ours;
    }
  }

  private static Throwable make(MethodHandle constructor, Throwable ours) throws Throwable {
    List<@Nullable Object> arguments = new ArrayList<>();
    for (Class<?> parameter : constructor.type().parameterList()) {
      arguments.add(parameter == String.class ? ours.getMessage() : ours);
    }
    Throwable made = (Throwable) constructor.invokeWithArguments(arguments);
    try {
      return Causes.of(made).contains(ours) ? made : made.initCause(ours);
    } catch (IllegalStateException causeIsFixed) {
      made.addSuppressed(ours);
      return made;
    }
  }

  private Class<?> load(String className) throws ClassNotFoundException {
    Class<?> known = loaded.get(className);
    if (known == null) {
      try {
        known = Privileged.get(() -> ByName.load(className, site.type().getClassLoader()));
      } catch (ClassNotFoundException e) {
        throw new ClassNotFoundException("there is no such class", e);
      }
      loaded.put(className, known);
    }
    return known;
  }

  private MethodHandle constructorOf(Class<?> type) throws ReflectiveOperationException {
    String problem = whyNotThrowable(ClassShape.of(type), site.method);
    if (problem != null) {
      throw new InstantiationException(problem);
    }
    for (int i = 0; !Modifier.isAbstract(type.getModifiers()) && i < CONSTRUCTORS.size(); i++) {
      try {
        return Access.lookup().findConstructor(type, CONSTRUCTORS.get(i));
      } catch (NoSuchMethodException tryTheNext) {
        // The list ends with the constructor that takes nothing.
      }
    }
    throw new InstantiationException(NO_CONSTRUCTOR);
  }

  /** Why a method cannot throw a class, or null if it can. The shape has the JDK's supertypes. */
  public static @Nullable String whyNotThrowable(ClassShape thrown, MethodShape method) {
    if (!thrown.isA(Exception.class.getName())) {
      return "it is not an Exception";
    }
    boolean fits = thrown.isA(RuntimeException.class.getName()) || allows(method, thrown);
    return fits ? null : "it is checked, and the method does not declare it";
  }

  /** Whether the method declares a checked exception, or has a result that can carry any. */
  static boolean allows(MethodShape method, ClassShape checked) {
    return method.exceptions.stream().anyMatch(checked::isA) || ResultTypes.include(method);
  }
}
