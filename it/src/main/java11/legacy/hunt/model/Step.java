package legacy.hunt.model;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** One node of a generated program. */
public final class Step implements Serializable {
  private static final long serialVersionUID = 1;

  /** The step's number within its program, which servers get with each request. */
  public final int id;

  public final Kind kind;

  /**
   * Which service, row or item the step concerns. For a statement, it is how many further messages
   * of the connection pass before a fault of the network strikes, so that one can hit a commit.
   */
  public final int number;

  public final Fault fault;

  /** How often the fault strikes before the step works. */
  public final int times;

  public final List<Step> body;

  public Step(int id, Kind kind, int number, List<Step> body) {
    this(id, kind, number, Fault.NONE, 0, body);
  }

  private Step(int id, Kind kind, int number, Fault fault, int times, List<Step> body) {
    this.id = id;
    this.kind = kind;
    this.number = number;
    this.fault = fault;
    this.times = times;
    this.body = List.copyOf(body);
  }

  public Step withFault(Fault other, int howOften) {
    return new Step(id, kind, number, other, howOften, body);
  }

  public Step withBody(List<Step> other) {
    return new Step(id, kind, number, fault, times, other);
  }

  /** This step and all that lie inside it. */
  public Stream<Step> all() {
    return Stream.concat(Stream.of(this), body.stream().flatMap(Step::all));
  }
}
