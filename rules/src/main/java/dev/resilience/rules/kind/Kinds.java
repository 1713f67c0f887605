package dev.resilience.rules.kind;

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
  public static final RedisKind REDIS = add(new RedisKind());
  public static final MongodbKind MONGODB = add(new MongodbKind());
  public static final KafkaKind KAFKA = add(new KafkaKind());
  public static final JmsKind JMS = add(new JmsKind());
  public static final AmqpKind AMQP = add(new AmqpKind());
  public static final LdapKind LDAP = add(new LdapKind());
  public static final SmtpKind SMTP = add(new SmtpKind());
  public static final TcpKind TCP = add(new TcpKind());
  public static final Kind<InboundPattern> INBOUND = add(new InboundKind());
  public static final Kind<MethodPattern> METHOD = add(new MethodKind());

  private Kinds() {}

  private static <K extends Kind<?>> K add(K kind) {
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
