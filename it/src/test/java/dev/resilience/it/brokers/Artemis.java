package dev.resilience.it.brokers;

import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import legacy.brokers.ArtemisServer;
import legacy.brokers.JmsSender;

/** ActiveMQ Artemis with its journal. It makes no queue on demand. */
public final class Artemis extends JavaBroker {
  private static final String SETTINGS =
      """
      <configuration xmlns="urn:activemq"><core xmlns="urn:activemq:core">
        <security-enabled>false</security-enabled>
        <jmx-management-enabled>false</jmx-management-enabled>
        <journal-type>NIO</journal-type>
        <journal-datasync>false</journal-datasync>
        <journal-file-size>1048576</journal-file-size>
        <max-disk-usage>-1</max-disk-usage>
        <acceptors><acceptor name="tcp">tcp://127.0.0.1:%d</acceptor></acceptors>
        <address-settings><address-setting match="#">
          <auto-create-queues>false</auto-create-queues>
          <auto-create-addresses>false</auto-create-addresses>
        </address-setting></address-settings>
        <addresses><address name="ids"><anycast><queue name="ids"/></anycast></address></addresses>
      </core></configuration>
      """;

  public Artemis() {
    super(JmsSender.class);
    restart();
  }

  @Override
  Jvm run(Launch launch) {
    return launch
        .libraries("org.apache.activemq:artemis-server:2.31.2", "org.slf4j:slf4j-nop:2.0.17")
        .file("broker.xml", SETTINGS.formatted(port()))
        .run(ArtemisServer.class.getName(), "file:broker.xml");
  }

  @Override
  public Launch withClient(Launch launch) {
    return launch.libraries(
        "org.apache.activemq:artemis-jms-client:2.31.2",
        "org.springframework:spring-jms:5.3.31",
        "org.apache.activemq:activemq-jms-pool:5.16.7",
        ActiveMq.QUIET);
  }
}
