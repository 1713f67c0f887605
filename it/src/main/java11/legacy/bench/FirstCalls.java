package legacy.bench;

import legacy.remote.Remote;

/** Makes one HTTP call and one H2 query, and only then reports to the test. */
public final class FirstCalls {
  private FirstCalls() {}

  public static void main(String[] args) throws Exception {
    Trips.to(System.getProperty("first.url")).make();
    Trips.to("jdbc:h2:mem:first").make();
    Remote.main(args);
  }
}
