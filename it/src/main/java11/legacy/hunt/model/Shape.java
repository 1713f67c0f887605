package legacy.hunt.model;

import java.io.IOException;
import java.rmi.RemoteException;
import java.sql.SQLException;
import javax.jms.JMSException;
import javax.naming.NamingException;

/** How a service's method is declared. */
public enum Shape {
  UNCHECKED("fetch", RuntimeException.class),
  THROWS_IO("read", IOException.class),
  THROWS_SQL("query", SQLException.class),
  THROWS_REMOTE("invoke", RemoteException.class),
  THROWS_JMS("publish", JMSException.class),
  THROWS_NAMING("lookUp", NamingException.class),
  /** Returns something that must be closed. */
  LEASE("open", RuntimeException.class),
  FUTURE("start", Exception.class),
  /** Returns a future that the service also keeps for other callers. */
  SHARED_FUTURE("share", Exception.class),
  /** Follows the calling convention of a Kotlin suspend function. */
  SUSPEND("suspend", Exception.class),
  /** Is called at a fixed rate by a scheduled executor, and throws nothing by itself. */
  PERIODIC("tick", Exception.class);

  public final String method;

  /** What the method's callers catch. */
  public final Class<? extends Exception> caught;

  Shape(String method, Class<? extends Exception> caught) {
    this.method = method;
    this.caught = caught;
  }

  public boolean runsOnCallersThread() {
    return !returnsFuture() && this != SUSPEND && this != PERIODIC;
  }

  public boolean returnsFuture() {
    return this == FUTURE || this == SHARED_FUTURE;
  }
}
