package dev.resilience.it.kinds;

import java.util.List;

/** A real server on loopback that keeps its port, and what it has acknowledged, through outages. */
public interface StoreServer extends AutoCloseable {
  int port();

  /** Ends every connection and refuses new ones. */
  void stop() throws Exception;

  /** Returns once the server answers again after a stop. */
  void restart() throws Exception;

  /** Leaves connections open and accepts new ones, but answers nothing. */
  void freeze() throws Exception;

  /** Ends a freeze. The server then works on what was sent to it meanwhile. */
  void thaw() throws Exception;

  /** Lists every id that any client has written, once for each time that it was stored. */
  List<String> stored() throws Exception;
}
