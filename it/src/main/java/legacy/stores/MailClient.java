package legacy.stores;

/** Sends each id as the subject of a message, on a connection of its own. */
public final class MailClient implements StoreClient {
  private final int port;

  public MailClient(int port) {
    this.port = port;
  }

  @Override
  public void write(String id) throws Exception {
    Mail.send(port, id);
  }

  @Override
  public void misuse() throws Exception {
    Mail.logIn(port, "a wrong password");
  }

  @Override
  public boolean catches(Throwable thrown) {
    return Mail.type("MessagingException").isInstance(thrown);
  }

  @Override
  public void close() {}
}
