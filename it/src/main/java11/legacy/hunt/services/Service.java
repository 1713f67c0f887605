package legacy.hunt.services;

import java.io.IOException;
import java.rmi.RemoteException;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import javax.jms.JMSException;
import javax.naming.CommunicationException;
import javax.naming.NamingException;
import kotlin.coroutines.Continuation;
import org.jspecify.annotations.Nullable;

/**
 * The pattern of a service, with a method for each {@link legacy.hunt.model.Shape}. Each service of
 * each run is a copy under a name of its own, so a rule concerns one run alone.
 */
public final class Service {
  private final Attempts attempts;

  public Service(Attempts attempts) {
    this.attempts = attempts;
  }

  public String fetch(Question question) {
    return attempts.run(question, IllegalStateException::new);
  }

  public String read(Question question) throws IOException {
    return attempts.run(question, IOException::new);
  }

  public String query(Question question) throws SQLException {
    return attempts.run(question, SQLException::new);
  }

  public String invoke(Question question) throws RemoteException {
    return attempts.run(question, cause -> new RemoteException("the call failed", cause));
  }

  public String publish(Question question) throws JMSException {
    return attempts.run(
        question, cause -> (JMSException) new JMSException("the call failed").initCause(cause));
  }

  public String lookUp(Question question) throws NamingException {
    return attempts.run(
        question, cause -> (NamingException) new CommunicationException().initCause(cause));
  }

  public Lease open(Question question) {
    return attempts.lease(question);
  }

  public CompletableFuture<String> start(Question question) {
    return attempts.start(question);
  }

  public CompletableFuture<String> share(Question question) {
    return attempts.startShared(question);
  }

  public Object suspend(@Nullable Question question, Continuation<Object> caller) {
    return Suspension.enter(attempts, question, caller, resumed -> suspend(null, resumed));
  }

  public void tick(Question question) {
    attempts.runSwallowingFailures(question);
  }

  public void close(Question question) {
    attempts.run(question, IllegalStateException::new);
  }
}
