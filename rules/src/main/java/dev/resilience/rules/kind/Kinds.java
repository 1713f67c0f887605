package dev.resilience.rules.kind;

import dev.resilience.rules.schema.PolicyKeys;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The kinds of call that a rule can select, in the order in which docs and messages list them. */
public final class Kinds {
  private static final List<Kind<?>> DECLARED = new ArrayList<>();
  public static final List<Kind<?>> ALL = Collections.unmodifiableList(DECLARED);

  public static final Kind<HttpPattern> HTTP = add(new HttpKind());
  public static final Kind<JdbcPattern> JDBC = add(new JdbcKind());
  public static final Kind<AddressPattern> GRPC = add(new GrpcKind());
  public static final Kind<RedisPattern> REDIS = add(new RedisKind());
  public static final Kind<AddressPattern> MONGODB =
      add(
          new ResourceKind(
              "mongodb",
              27017,
              "a MongoDB pattern",
              "Selects MongoDB operations, as in mongo.internal/shop."));
  public static final Kind<AddressPattern> KAFKA = add(new KafkaKind());
  public static final Kind<AddressPattern> JMS =
      add(
          new ResourceKind(
              "jms",
              61616,
              "a JMS pattern",
              "Selects JMS connects and sends, as in mq.internal/orders.",
              PolicyKeys.REJECT_BUFFERED));
  public static final Kind<AddressPattern> AMQP =
      add(
          new ResourceKind(
              "amqp",
              5672,
              "an AMQP pattern",
              "Selects RabbitMQ connects and publishing, as in mq.internal/orders.",
              PolicyKeys.REJECT_BUFFERED));
  public static final Kind<AddressPattern> LDAP =
      add(
          new ServerKind(
              "ldap",
              389,
              "an LDAP pattern",
              "Selects LDAP operations, as in directory.internal:389."));
  public static final Kind<AddressPattern> SMTP =
      add(
          new ServerKind(
              "smtp",
              25,
              "an SMTP pattern",
              "Selects the sending of mail, as in mail.internal:25."));
  public static final Kind<AddressPattern> TCP = add(new TcpKind());
  public static final Kind<InboundPattern> INBOUND = add(new InboundKind());
  public static final Kind<MethodPattern> METHOD = add(new MethodKind());

  private Kinds() {}

  private static <P extends CallPattern> Kind<P> add(Kind<P> kind) {
    DECLARED.add(kind);
    return kind;
  }

  /** Returns the kind whose selector has this key. */
  public static Kind<?> named(String key) {
    for (Kind<?> kind : ALL) {
      if (kind.key.equals(key)) {
        return kind;
      }
    }
    throw new IllegalArgumentException("no kind of call is named " + key);
  }
}
