package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.peers.Coverage;
import dev.resilience.agent.runtime.ApplicationFrames;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.CallPattern;
import dev.resilience.rules.kind.Kind;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The client library that the current thread uses a socket through, found from its stack. */
final class ClientOnStack {
  /** Each kind's key, and parts of the names of the classes that its rules guard. */
  private static final String[] SUPPORTED = {
    "http sun.net.www.http. sun.net.www.protocol.http jdk.internal.net.http. okhttp3."
        + " org.apache.http. org.apache.hc. org.apache.commons.httpclient. org.apache.axis."
        + " org.eclipse.jetty.client. org.springframework.web.reactive.function.client.",
    "jdbc org.postgresql. com.mysql. org.mariadb.jdbc. org.h2. org.hsqldb. oracle.net."
        + " oracle.jdbc. com.microsoft.sqlserver. com.ibm.db2. net.sourceforge.jtds."
        + " org.apache.derby.client. com.informix. com.sybase. org.firebirdsql.",
    "grpc io.grpc.",
    "redis redis.clients. io.lettuce.",
    "mongodb com.mongodb.",
    "kafka org.apache.kafka.",
    "jms org.apache.activemq. com.ibm.mq. org.apache.qpid.jms.",
    "amqp com.rabbitmq.",
    "ldap com.sun.jndi.ldap.",
    "smtp com.sun.mail.smtp. org.eclipse.angus.mail.smtp.",
  };

  /** Each protocol, and the same for its well-known clients that only a tcp rule can guard. */
  private static final String[] UNSUPPORTED = {
    "http org.asynchttpclient. com.ning.http. com.squareup.okhttp. io.vertx.core.http."
        + " io.undertow.client. jodd.http. software.amazon.awssdk.http.nio.",
    "redis org.redisson. io.vertx.redis.",
    "ldap com.unboundid. org.apache.directory. com.novell.ldap. netscape.ldap.",
    "smtp org.apache.commons.net.smtp. io.vertx.ext.mail.",
    "imap .mail.imap. org.apache.commons.net.imap.",
    "pop3 .mail.pop3. org.apache.commons.net.pop3.",
    "ftp org.apache.commons.net.ftp. sun.net.ftp.",
    "ssh com.jcraft.jsch. org.apache.sshd. net.schmizz.sshj.",
    "rmi sun.rmi.transport.",
    "memcached net.spy.memcached. net.rubyeye.xmemcached.",
    "cassandra com.datastax.",
    "zookeeper org.apache.zookeeper.",
    "thrift org.apache.thrift.",
    "jgroups org.jgroups.",
  };

  /** The rows of both tables, split into words. */
  private static final String[][] WORDS = new String[SUPPORTED.length + UNSUPPORTED.length][];

  static {
    for (int row = 0; row < WORDS.length; row++) {
      String text = row < SUPPORTED.length ? SUPPORTED[row] : UNSUPPORTED[row - SUPPORTED.length];
      WORDS[row] = text.split(" ", -1);
    }
  }

  private static final ClientOnStack NONE = new ClientOnStack(null, false, "");

  /** Holds the row of a class, or -1. The value is of the JDK's own class, and pins no loader. */
  private static final ClassValue<Integer> ROWS =
      new ClassValue<Integer>() {
        @Override
        protected Integer computeValue(Class<?> type) {
          for (int row = 0; row < WORDS.length; row++) {
            String[] words = WORDS[row];
            for (int i = 1; i < words.length; i++) {
              if (type.getName().contains(words[i])) {
                return row;
              }
            }
          }
          return -1;
        }
      };

  /** Is null for a client that is not in the tables. */
  final @Nullable String protocol;

  final boolean isSupported;

  /** The library's class, or else the innermost class outside the JDK; empty if there is none. */
  final String className;

  private ClientOnStack(@Nullable String protocol, boolean isSupported, String className) {
    this.protocol = protocol;
    this.isSupported = isSupported;
    this.className = className;
  }

  static ClientOnStack find() {
    ClientOnStack unknown = NONE;
    for (Class<?> type : ApplicationFrames.calledByApplication()) {
      int row = ROWS.get(type);
      if (row >= 0) {
        return new ClientOnStack(WORDS[row][0], row < SUPPORTED.length, type.getName());
      }
      if (unknown == NONE && !isOfJdkOrAgent(type.getName())) {
        unknown = new ClientOnStack(null, false, type.getName());
      }
    }
    return unknown;
  }

  private static boolean isOfJdkOrAgent(String name) {
    return name.startsWith("java")
        || name.startsWith("sun.")
        || name.startsWith("jdk.")
        || name.startsWith("dev.resilience.agent.");
  }

  /** Whether the server speaks first, and at once, in the client's protocol. */
  boolean isGreeted() {
    return Arrays.asList("ftp", "smtp", "imap", "pop3", "ssh").contains(protocol);
  }

  /** Whether a rule of the client's own kind selects all of its calls to the target. */
  boolean hasRuleOfItsOwnKind(ActiveRules rules, String target) {
    Kind<?> kind = isSupported ? Coverage.kindOf(protocol) : null;
    return kind != null && !Coverage.rulesFor(rules, kind, target).isEmpty();
  }

  /** Whether the thread is in a call under {@code mode: off}, or is cancelling a statement. */
  boolean isToBeLeftAlone(ActiveRules rules, String target) {
    Kind<?> kind = isSupported ? Coverage.kindOf(protocol) : null;
    if (kind != null) {
      for (ActiveRule active : rules.of(kind)) {
        for (CallPattern pattern : active.rule.selector.patterns) {
          if (active.rule.mode == Rule.Mode.OFF && pattern.mayReach(target)) {
            return true;
          }
        }
      }
    }
    return ("jdbc".equals(protocol) || className.contains(".jdbc")) && isCancelling();
  }

  /** Drivers cancel over a new connection, in a method or a timer's task that is named so. */
  private boolean isCancelling() {
    String vendor = className.substring(0, className.indexOf('.', className.indexOf('.') + 1) + 1);
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String name = (frame.getClassName() + "." + frame.getMethodName()).toLowerCase(Locale.ROOT);
      if (name.startsWith(vendor) && (name.contains("cancel") || name.endsWith(".abort"))) {
        return true;
      }
    }
    return false;
  }
}
