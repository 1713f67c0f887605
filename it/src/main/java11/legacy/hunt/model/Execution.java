package legacy.hunt.model;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** One run of a step or of a part of it, with what its caller was told. */
public final class Execution implements Serializable {
  private static final long serialVersionUID = 1;

  /** The parent of an execution that lies inside no other. */
  public static final int NO_PARENT = 0;

  /** Begins and ends draw from one counter, so {@code a.end < b.id} means that a came first. */
  public final int id;

  /** It is {@link Integer#MAX_VALUE} while the execution goes on. */
  public final int end;

  public final int parent;
  public final int step;
  public final Kind kind;
  public final int user;
  public final long thread;
  public final long beganMillis;
  public final long endedMillis;
  public final @Nullable String answer;
  public final @Nullable Failure failure;

  /** Begins now, on this thread. */
  public Execution(int id, int parent, int step, Kind kind, int user) {
    this.id = id;
    this.parent = parent;
    this.step = step;
    this.kind = kind;
    this.user = user;
    thread = Thread.currentThread().getId();
    beganMillis = System.currentTimeMillis();
    end = Integer.MAX_VALUE;
    endedMillis = Long.MAX_VALUE;
    answer = null;
    failure = null;
  }

  /** Ends now, with an answer or a failure. */
  public Execution(Execution begun, int end, @Nullable String answer, @Nullable Failure failure) {
    id = begun.id;
    parent = begun.parent;
    step = begun.step;
    kind = begun.kind;
    user = begun.user;
    thread = begun.thread;
    beganMillis = begun.beganMillis;
    this.end = end;
    endedMillis = System.currentTimeMillis();
    this.answer = answer;
    this.failure = failure;
  }

  public boolean hasEnded() {
    return end != Integer.MAX_VALUE;
  }

  public boolean returned() {
    return answer != null;
  }

  public boolean failedWith(String text) {
    return failure != null && failure.text.contains(text);
  }

  public boolean failedWith(Class<? extends Throwable> type) {
    return failure != null && failure.is(type);
  }

  @Override
  public String toString() {
    String outcome = failure != null ? "threw " + failure.text : "returned '" + answer + "'";
    return "step " + step + " (" + kind + ") " + (hasEnded() ? outcome : "has not ended");
  }
}
