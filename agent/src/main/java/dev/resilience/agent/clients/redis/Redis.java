package dev.resilience.agent.clients.redis;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Selects the connections of Jedis and Lettuce. The agent's own copy of Jedis is never woven, as
 * nothing in the agent's class loader is.
 */
public final class Redis implements Client {
  private static final String JEDIS = "redis.clients.jedis.";
  private static final String LETTUCE = "io.lettuce.core.";

  /** A method that has written in its caller's MULTI must not be retried, with any rules. */
  @Override
  public boolean isNeeded(ActiveRules rules) {
    return rules.mayActOn(Kinds.REDIS) || rules.takesOverMethods;
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    NamedMethods methods = new NamedMethods("redis");
    addJedis(methods);
    addLettuce(methods);
    boolean givesMisses =
        rules.of(Kinds.REDIS).stream().anyMatch(active -> !active.rule.fallback.isEmpty());
    return givesMisses
        ? Arrays.asList(methods, SpringCacheFills.pointcut())
        : Collections.singletonList(methods);
  }

  private static void addJedis(NamedMethods methods) {
    TypedAdapters adapters =
        new TypedAdapters(
            "Jedis", JEDIS + "Connection", "dev.resilience.agent.clients.redis.jedis.Adapters");
    methods
        .add(JEDIS + "Connection", adapters, "connect", "disconnect")
        .add(
            JEDIS + "Connection",
            adapters,
            "sendCommand(Lredis/clients/jedis/Protocol$Command;[[B)",
            "sendCommand(Lredis/clients/jedis/commands/ProtocolCommand;[[B)",
            "sendCommand(Lredis/clients/jedis/CommandArguments;)")
        // Each of these flushes what has been written, and then reads.
        .add(
            JEDIS + "Connection",
            adapters,
            "getOne",
            "getStatusCodeReply",
            "getBinaryBulkReply",
            "getIntegerReply",
            "getBinaryMultiBulkReply",
            "getObjectMultiBulkReply",
            "getIntegerMultiBulkReply",
            "getMany",
            "getAll(I)")
        .add(JEDIS + "JedisFactory", adapters, "activateObject", "validateObject")
        .add(JEDIS + "ConnectionFactory", adapters, "activateObject", "validateObject")
        .add(JEDIS + "JedisClusterCommand", adapters, "runWithRetries")
        .add(
            JEDIS + "executors.ClusterCommandExecutor",
            adapters,
            "executeCommand",
            "doExecuteCommand")
        .add(JEDIS + "executors.RetryableCommandExecutor", adapters, "executeCommand");
    for (String listener :
        Arrays.asList(
            "JedisPubSub", "BinaryJedisPubSub", "JedisPubSubBase", "JedisShardedPubSubBase")) {
      methods.add(JEDIS + listener, adapters, "proceed", "proceedWithPatterns");
    }
    for (String failsOver : new String[] {"CircuitBreaker", "MultiDb"}) {
      String executor = JEDIS + "mcf." + failsOver + "CommandExecutor";
      methods.add(executor, adapters, "executeCommand", "handleExecuteCommand");
    }
  }

  private static void addLettuce(NamedMethods methods) {
    TypedAdapters adapters =
        new TypedAdapters(
            "Lettuce",
            LETTUCE + "protocol.DefaultEndpoint",
            "dev.resilience.agent.clients.redis.lettuce.Adapters");
    String spring = "org.springframework.data.redis.connection.lettuce.LettuceConnection";
    methods
        .add(LETTUCE + "protocol.DefaultEndpoint", adapters, "write")
        .add(LETTUCE + "AbstractRedisClient", adapters, "initializeChannelAsync0", "getConnection")
        .add(LETTUCE + "FutureSyncInvocationHandler", LettuceCaller::adapter, "handleInvocation")
        .add(
            LETTUCE + "cluster.ClusterFutureSyncInvocationHandler",
            LettuceCaller::adapter,
            "handleInvocation")
        .add(spring, LettuceCaller::adapter, "doInvoke", "openPipeline");
  }
}
