package dev.resilience.agent.fleet;

import dev.resilience.agent.outbound.Exchange;
import dev.resilience.agent.outbound.Tls;
import dev.resilience.rules.Authority;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisMovedDataException;
import redis.clients.jedis.exceptions.JedisRedirectionException;

/**
 * The connection to a Redis server, or to the node of a cluster that has the fleet's keys. Jedis's
 * own cluster client would not do, since its pools start a thread and the JVM's MBean server. One
 * thread uses this object.
 */
final class LeaseServer {
  private static final int TIMEOUT_MILLIS = 1000;

  private final boolean isSecure;
  private final JedisClientConfig login;
  private final HostAndPort configured;

  /** The nodes to try in turn: the configured one, and those that its cluster last named. */
  private List<HostAndPort> nodes = new ArrayList<>();

  private HostAndPort node;
  private @Nullable Jedis connection;

  LeaseServer(URI url) {
    Authority server = Authority.of(url);
    isSecure = url.getScheme().equals("rediss");
    configured = new HostAndPort(server.host.replaceAll("[\\[\\]]", ""), server.port);
    node = configured;
    nodes.add(configured);
    DefaultJedisClientConfig.Builder config =
        DefaultJedisClientConfig.builder().serverDefaultProtocol().timeoutMillis(TIMEOUT_MILLIS);
    if (server.userInfo != null) {
      String[] userAndPassword = server.userInfo.split(":", 2);
      config.user(userAndPassword[0].isEmpty() ? null : userAndPassword[0]);
      config.password(userAndPassword[1]);
    }
    login = config.database(Integer.parseInt("0" + url.getPath().replace("/", ""))).build();
  }

  /** Runs the {@link LeaseScript}. After a failure, the next call goes to the next node. */
  List<?> lease(List<String> keys, List<String> arguments) {
    boolean answered = false;
    try {
      List<?> granted = followingRedirection(keys, arguments);
      answered = true;
      return granted;
    } finally {
      if (!answered) {
        disconnect(); // A reply that is left unread would be taken for the next request's.
        node = nodes.get((nodes.indexOf(node) + 1) % nodes.size());
      }
    }
  }

  private List<?> followingRedirection(List<String> keys, List<String> arguments) {
    try {
      try {
        return run(connected(), keys, arguments);
      } catch (JedisMovedDataException moved) {
        disconnect();
        node = targetOf(moved);
        return run(connected(), keys, arguments);
      }
    } catch (JedisAskDataException onTheirWay) {
      try (Jedis once = connect(targetOf(onTheirWay))) {
        once.asking();
        return run(once, keys, arguments);
      }
    }
  }

  private static List<?> run(Jedis redis, List<String> keys, List<String> arguments) {
    return (List<?>) redis.eval(LeaseScript.TEXT, keys, arguments);
  }

  private HostAndPort targetOf(JedisRedirectionException redirection) {
    return withHost(redirection.getTargetNode());
  }

  /** A cluster leaves out the host where it is that of the node which answers. */
  private HostAndPort withHost(HostAndPort named) {
    return named.getHost().isEmpty() ? new HostAndPort(node.getHost(), named.getPort()) : named;
  }

  private Jedis connected() {
    if (connection == null) {
      connection = connect(node);
      learnNodes(connection);
    }
    return connection;
  }

  /** Each line has a node's id, and then its address as {@code host:port@bus}. */
  private void learnNodes(Jedis redis) {
    List<HostAndPort> named = new ArrayList<>();
    named.add(configured);
    try {
      for (String line : redis.clusterNodes().split("\n", -1)) {
        String[] fields = line.split("[ @]", -1);
        if (fields.length > 1 && fields[1].matches(".*:[1-9]\\d{0,4}")) {
          HostAndPort other = withHost(HostAndPort.from(fields[1]));
          if (!named.contains(other)) {
            named.add(other);
          }
        }
      }
      nodes = named;
    } catch (JedisDataException noClusterOrNoPermission) {
      // Redirections are still followed.
    }
  }

  /** Left to itself, Jedis would fix the default TLS context before the application sets it up. */
  private Jedis connect(HostAndPort to) {
    return new Jedis(
        () -> {
          try {
            return open(to);
          } catch (IOException | GeneralSecurityException e) {
            throw new JedisConnectionException(e);
          }
        },
        login);
  }

  private Socket open(HostAndPort to) throws IOException, GeneralSecurityException {
    InetAddress[] addresses = InetAddress.getAllByName(to.getHost());
    for (int i = 0; ; i++) {
      Socket tcp = new Socket(Proxy.NO_PROXY);
      try {
        tcp.connect(new InetSocketAddress(addresses[i], to.getPort()), TIMEOUT_MILLIS);
        tcp.setSoTimeout(TIMEOUT_MILLIS);
        tcp.setTcpNoDelay(true);
        return isSecure ? Tls.handshake(Exchange.Via.AGENT, tcp, to.getHost(), to.getPort()) : tcp;
      } catch (IOException | GeneralSecurityException e) {
        tcp.close();
        if (i == addresses.length - 1) {
          throw e;
        }
      }
    }
  }

  void disconnect() {
    try (Jedis broken = connection) {
      connection = null;
    } catch (JedisException alreadyGone) {
      // Closing flushes, which fails on a dead connection.
    }
  }
}
