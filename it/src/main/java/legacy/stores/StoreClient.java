package legacy.stores;

/**
 * Uses one client library as an old application would. Several threads share an instance. Its
 * public constructor takes the server's loopback port as an {@code int}, and does not connect. It
 * sets no timeout and never repeats a write. It connects again only where the library leaves that
 * to every application.
 */
public interface StoreClient extends AutoCloseable {
  /**
   * Stores an id of letters, digits and dashes, and returns once the server has acknowledged it. If
   * the protocol allows, a second arrival of the id is stored as a second entry.
   */
  void write(String id) throws Exception;

  /** Asks for something that a healthy server refuses, and throws what the library throws. */
  void misuse() throws Exception;

  /** Says whether a {@code catch} block that was written for this library takes the exception. */
  boolean catches(Throwable thrown);

  /** A client whose server can also be asked for what it has stored. */
  interface Reading extends StoreClient {
    /** Asks for an id that was written, and returns the id that the server's reply holds. */
    String read(String id) throws Exception;
  }
}
