package dev.resilience.agent.runtime;

import dev.resilience.agent.boot.Privileged;
import java.io.File;
import java.net.URL;
import java.security.CodeSource;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells the application's own methods on the current thread's stack from those of libraries. */
public final class ApplicationFrames extends SecurityManager {
  private static final int LONGEST_NAME = 200;

  /** The packages of the JDK, of the agent, and of well-known clients, pools and frameworks. */
  private static final String[] LIBRARIES =
      ("java javax jakarta jdk sun com.sun dev.resilience.agent kotlin kotlinx scala groovy clojure"
              + " akka reactor rx feign retrofit2 okhttp3 okio oracle redis.clients liquibase"
              + " ch.qos com.arjuna com.atomikos com.amazonaws com.azure com.datastax com.fasterxml"
              + " com.google com.hazelcast com.ibm com.jcraft com.mchange com.microsoft com.mongodb"
              + " com.mysql com.netflix com.rabbitmq com.squareup com.unboundid com.zaxxer"
              + " com.alibaba.druid co.elastic software.amazon net.spy net.sf net.bytebuddy"
              + " io.agroal io.github.resilience4j io.grpc io.lettuce io.micrometer io.micronaut"
              + " io.netty io.opentelemetry io.quarkus io.reactivex io.smallrye io.undertow io.vertx"
              + " org.apache.activemq org.apache.axis org.apache.axis2 org.apache.camel"
              + " org.apache.catalina org.apache.commons org.apache.coyote org.apache.cxf"
              + " org.apache.hc org.apache.http org.apache.ibatis org.apache.jasper org.apache.kafka"
              + " org.apache.log4j org.apache.logging org.apache.mina org.apache.qpid"
              + " org.apache.struts org.apache.thrift org.apache.tomcat org.apache.zookeeper"
              + " org.aspectj org.asynchttpclient org.bouncycastle org.codehaus org.eclipse"
              + " org.elasticsearch.client org.flywaydb org.glassfish org.h2 org.hibernate org.hsqldb"
              + " org.infinispan org.jboss org.jdbi org.jgroups org.jooq org.mariadb org.mybatis"
              + " org.opensearch.client org.postgresql org.quartz org.redisson org.slf4j"
              + " com.informix com.ning com.novell com.sybase jodd net.rubyeye net.schmizz netscape"
              + " net.sourceforge.jtds org.apache.derby org.apache.directory org.apache.sshd"
              + " org.firebirdsql org.springframework org.sqlite org.wildfly org.xnio")
          .split(" ", -1);

  /** Parts of the names of generated proxies, and of libraries that were moved into another. */
  private static final String[] GENERATED_OR_MOVED = {
    "$$", "$Proxy", "$HibernateProxy", "_ClientProxy", "_Subclass", ".shaded.", ".repackaged."
  };

  private static final int LIBRARY = 0;

  /** The class is in a jar, which may be a part of the application or a library that is unknown. */
  private static final int PERHAPS_OWN = 1;

  private static final int OWN = 2;

  /** The values are of the JDK's own class, so that they keep no loader alive. */
  private static final ClassValue<Integer> ORIGINS =
      new ClassValue<Integer>() {
        @Override
        protected Integer computeValue(Class<?> type) {
          return originOf(type);
        }
      };

  private static final ApplicationFrames READER = Privileged.get(ApplicationFrames::new);

  private ApplicationFrames() {}

  /**
   * Returns the innermost method of the application, or null if only libraries are on the stack.
   *
   * @param called names a class whose innermost frame, and all that this has called, is passed over
   */
  static @Nullable String innermostMethod(@Nullable String called) {
    Class<?>[] classes = READER.getClassContext();
    int first = 0;
    for (int i = 0; i < classes.length && first == 0; i++) {
      first = classes[i].getName().equals(called) ? i + 1 : 0;
    }
    Class<?> best = null;
    int bestOrigin = LIBRARY;
    for (int i = first; i < classes.length && bestOrigin != OWN; i++) {
      int origin = ORIGINS.get(classes[i]);
      if (origin > bestOrigin) {
        best = classes[i];
        bestOrigin = origin;
      }
    }
    return best == null ? null : methodOf(best.getName(), best.getName().equals(called));
  }

  /**
   * Returns the classes on the stack, from the innermost to the first that is no known library's.
   */
  public static List<Class<?>> calledByApplication() {
    Class<?>[] classes = READER.getClassContext();
    int last = 0;
    while (last < classes.length - 1 && ORIGINS.get(classes[last]) == LIBRARY) {
      last++;
    }
    return Arrays.asList(classes).subList(0, last + 1);
  }

  private static @Nullable String methodOf(String className, boolean skipsInnermost) {
    boolean skips = skipsInnermost;
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (frame.getClassName().equals(className) && !frame.getMethodName().startsWith("access$")) {
        if (!skips) {
          String name = className + "." + asWritten(frame.getMethodName());
          return name.length() > LONGEST_NAME ? name.substring(0, LONGEST_NAME) : name;
        }
        skips = false;
      }
    }
    return null;
  }

  /** The body of a lambda is compiled to a method such as {@code lambda$checkout$0}. */
  private static String asWritten(String method) {
    int end = method.lastIndexOf('$');
    return method.startsWith("lambda$") && end > 7 ? method.substring(7, end) : method;
  }

  private static int originOf(Class<?> type) {
    String name = type.getName();
    for (String library : LIBRARIES) {
      if (name.startsWith(library) && name.startsWith(".", library.length())) {
        return LIBRARY;
      }
    }
    for (String part : GENERATED_OR_MOVED) {
      if (name.contains(part)) {
        return LIBRARY;
      }
    }
    CodeSource source = Privileged.get(type::getProtectionDomain).getCodeSource();
    URL location = source == null ? null : source.getLocation();
    String path = location == null ? "" : location.toString();
    boolean isFolder = path.startsWith("file:") && path.endsWith("/");
    // Under "java -jar" the class path is that one jar.
    String classPath = Privileged.get(() -> System.getProperty("java.class.path", ""));
    boolean isMainJar =
        classPath.endsWith(".jar")
            && !classPath.contains(File.pathSeparator)
            && path.endsWith("/".concat(new File(classPath).getName()));
    return isFolder || isMainJar || path.contains("-INF/classes") ? OWN : PERHAPS_OWN;
  }
}
