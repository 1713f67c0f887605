package dev.resilience.it.brokers;

import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import legacy.brokers.JmsSender;

/** ActiveMQ Classic with its KahaDB store. */
public final class ActiveMq extends JavaBroker {
  static final String QUIET = "org.slf4j:slf4j-nop:1.7.36";

  public ActiveMq() {
    super(JmsSender.class);
    restart();
  }

  @Override
  Jvm run(Launch launch) {
    return launch
        .libraries("org.apache.activemq:activemq-kahadb-store:5.16.7", QUIET)
        .run(legacy.consumers.ActiveMq.class.getName(), String.valueOf(port()));
  }

  @Override
  public Launch withClient(Launch launch) {
    return launch.libraries(
        "org.apache.activemq:activemq-client:5.16.7",
        "org.springframework:spring-jms:5.3.31",
        "org.apache.activemq:activemq-jms-pool:5.16.7",
        QUIET);
  }
}
