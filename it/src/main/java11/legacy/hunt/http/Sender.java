package legacy.hunt.http;

import java.io.IOException;

/** Sends one run's requests through one HTTP client. */
interface Sender {
  /** A pool this small runs dry if a connection is not given back. */
  int POOL_SIZE = 2;

  Response send(Request request) throws Exception;

  /** The connections that the run's own pool has lent, if it has such a pool. */
  default int lent() {
    return 0;
  }

  default void close() throws IOException {}
}
