package dev.resilience.it.hunt.run;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Launch;

/** How a JVM for generated applications starts, with the agent or without. */
final class ApplicationJvm {
  static final int PATIENCE_SECONDS = Integer.getInteger("hunt.patience", 30);

  /** The hunt reports these lines of the log itself, with its other findings. */
  static final String AGENT_FAULT = "agent fault";

  private static final String C3P0_MANAGEMENT = "com.mchange.v2.c3p0.management.";

  private ApplicationJvm() {}

  static App start(Launch launch) {
    return launch
        .jars("apache55", "apache45", "apache3", "okhttp4", "webflux5")
        .jars("hikari4", "jdbc-pools", "jdbc-drivers", "h2", "spring-jdbc5")
        .libraries(
            "org.apache.activemq:activemq-broker:5.16.7",
            "org.springframework:spring-jms:5.3.31",
            "org.springframework:spring-context:5.3.31",
            "org.apache.geronimo.components:geronimo-transaction:3.1.5",
            "com.alibaba:druid:1.2.24",
            "io.agroal:agroal-pool:2.5")
        .libraries(
            "redis.clients:jedis:3.10.0",
            "io.lettuce:lettuce-core:6.1.10.RELEASE",
            "org.mongodb:mongodb-driver-sync:5.15.0",
            "org.apache.kafka:kafka-clients:3.9.1",
            "com.rabbitmq:amqp-client:5.25.0",
            "org.eclipse.angus:angus-mail:2.0.5")
        .flags("-Xms512m", "-Xmx768m", "-XX:MetaspaceSize=256m", "-Xss512k")
        .flags("-XX:+EnableDynamicAgentLoading", "-XX:ReservedCodeCacheSize=240m")
        .flags("-Dsun.net.http.retryPost=false", "-Dhunt.patience=" + PATIENCE_SECONDS)
        .flags("-D%sManagementCoordinator=%<sNullManagementCoordinator".formatted(C3P0_MANAGEMENT))
        .tolerating(AGENT_FAULT)
        .start();
  }
}
