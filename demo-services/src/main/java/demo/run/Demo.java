package demo.run;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Plays the scenario without the agent and with it, and prints what was measured. */
public final class Demo {
  private Demo() {}

  /** Takes the agent's jar and the rules file. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Path jar = Path.of(args[0]);
    Path rules = Path.of(args[1]);
    System.out.printf(
        """
        Four plain Java services call each other, A -> B -> C -> D, and D reads a database.
        A gets %d requests a second. Half are orders, which need D; half never need it.
        D turns slow, is killed, and is started again.
        """,
        Scenario.REQUESTS_PER_SECOND);

    Map<String, Scenario.Result> runs = new LinkedHashMap<>();
    System.out.println("\nWithout the agent");
    runs.put(
        "without the agent", Scenario.run(Launcher.plain(), Scenario.Timing.DEMO, new Narrator()));
    System.out.println("\nThe same code with -javaagent:" + jar + "=" + rules);
    Scenario.Result guarded =
        Scenario.run(Launcher.withAgent(jar, rules), Scenario.Timing.DEMO, new Narrator());
    runs.put("with the agent", guarded);
    System.out.print("\n" + Table.of(runs));
    System.out.printf(
        """

        While D is slow or dead, neither run can serve an order in full. The agent then asks D only
        about once a second, so it learns of D's return up to that much later. That is why %d orders
        got the fallback when D was well again, and the first run may serve as many more in full.
        """,
        guarded
            .requests()
            .where(sample -> sample.phase() == Sample.Phase.WELL_AGAIN)
            .count(Sample.Answer.FALLBACK));
  }
}
