package legacy.startup;

import legacy.http.JdkHttp;
import legacy.jdbc.Sql;

/** A program that makes each kind of call, prints the answers, and returns from main. */
public final class NightlyJob {
  private NightlyJob() {}

  /** Takes a URL to fetch. */
  public static void main(String[] args) throws Throwable {
    System.out.println(Greeter.greet());
    System.out.println(JdkHttp.get(args[0]));
    System.out.println(JdkHttp.getAsync(args[0]));
    Sql.execute("jdbc:h2:mem:job", "select 1");
    System.out.println("done");
  }
}
