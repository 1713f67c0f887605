package legacy.remote;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** How the call with this id ended. */
public final class Answer implements Serializable {
  private static final long serialVersionUID = 1;

  public final long id;
  public final @Nullable Object value;
  public final @Nullable Thrown thrown;
  public final boolean leftInterrupted;
  public final long nanos;

  Answer(
      long id,
      @Nullable Object value,
      @Nullable Thrown thrown,
      boolean leftInterrupted,
      long nanos) {
    this.id = id;
    this.value = value;
    this.thrown = thrown;
    this.leftInterrupted = leftInterrupted;
    this.nanos = nanos;
  }
}
