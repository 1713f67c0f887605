package legacy.hunt.model;

import java.io.Serializable;
import java.util.List;

/** The libraries and services that one generated application is built from. */
public final class Setup implements Serializable {
  private static final long serialVersionUID = 1;

  /** The database behind the SQL steps. */
  public enum Database {
    POSTGRESQL,
    MARIADB,
    H2
  }

  /** Where connections come from. */
  public enum Pool {
    HIKARI,
    DBCP,
    TOMCAT,
    C3P0,
    DRUID,
    AGROAL,
    /** DBCP's pool that enlists its connections with a JTA transaction manager. */
    MANAGED_DBCP,
    NO_POOL
  }

  /** How transactions begin and end. */
  public enum Demarcation {
    BY_HAND,
    IN_SQL,
    SPRING,
    JTA
  }

  /** The client behind the HTTP steps, and how it is called. */
  public enum HttpLibrary {
    URL_CONNECTION,
    /** Each user has a proxy of their own, and nothing else tells the server who is asking. */
    URL_CONNECTION_BY_PROXY,
    JDK,
    JDK_ASYNC,
    APACHE_3,
    APACHE_4,
    APACHE_5,
    APACHE_5_ASYNC,
    OKHTTP,
    OKHTTP_ENQUEUE,
    WEB_CLIENT
  }

  /** What calls the message listener. */
  public enum Container {
    PLAIN_JMS,
    SPRING_JMS
  }

  public final Database database;
  public final Pool pool;
  public final int poolSize;
  public final int poolWaitMillis;
  public final Demarcation demarcation;
  public final HttpLibrary http;
  public final Container container;
  public final Store store;
  public final List<Shape> services;

  public Setup(
      Database database,
      Pool pool,
      int poolSize,
      int poolWaitMillis,
      Demarcation demarcation,
      HttpLibrary http,
      Container container,
      Store store,
      List<Shape> services) {
    this.database = database;
    this.pool = pool;
    this.poolSize = poolSize;
    this.poolWaitMillis = poolWaitMillis;
    this.demarcation = demarcation;
    this.http = http;
    this.container = container;
    this.store = store;
    this.services = List.copyOf(services);
  }
}
