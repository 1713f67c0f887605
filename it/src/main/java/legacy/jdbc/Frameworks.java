package legacy.jdbc;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.persistence.Entity;
import javax.persistence.Id;
import javax.persistence.Table;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.AvailableSettings;
import org.hibernate.cfg.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Each writes an entry to the ledger and runs one more statement, in one transaction. */
public final class Frameworks {
  private Frameworks() {}

  /** With Spring's JdbcTemplate. */
  public static final class Spring {
    private Spring() {}

    public static void book(String thread, String url, int entry, String sql) {
      Thread.currentThread().setName(thread);
      JdbcTemplate jdbc = new JdbcTemplate(Pools.of(url));
      new TransactionTemplate(new DataSourceTransactionManager(Pools.of(url)))
          .executeWithoutResult(
              status -> {
                jdbc.update("insert into ledger values (?, 0)", entry);
                jdbc.execute(sql);
              });
    }

    public static void execute(String thread, String url, String sql) {
      Thread.currentThread().setName(thread);
      new JdbcTemplate(Pools.of(url)).execute(sql);
    }
  }

  /** With a Hibernate entity and a native query. */
  public static final class Hibernate {
    private static final Map<String, SessionFactory> FACTORIES = new ConcurrentHashMap<>();

    private Hibernate() {}

    public static void book(String thread, String url, int entry, String sql) {
      SessionFactory factory = FACTORIES.computeIfAbsent(url, Hibernate::configure);
      Thread.currentThread().setName(thread);
      try (Session session = factory.openSession()) {
        session.beginTransaction();
        try {
          Row row = new Row();
          row.entry = entry;
          session.persist(row);
          session.flush();
          session.createNativeQuery(sql).list();
          session.getTransaction().commit();
        } catch (RuntimeException e) {
          session.getTransaction().rollback();
          throw e;
        }
      }
    }

    static SessionFactory configure(String url) {
      Configuration configuration = new Configuration().addAnnotatedClass(Row.class);
      configuration.getProperties().put(AvailableSettings.DATASOURCE, Pools.of(url));
      return configuration.buildSessionFactory();
    }
  }

  /** One row of the ledger. */
  @Entity(name = "Row")
  @Table(name = "ledger")
  public static class Row {
    @Id int entry;
    int amount;
  }
}
