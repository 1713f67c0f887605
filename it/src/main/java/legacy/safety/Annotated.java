package legacy.safety;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.springframework.transaction.annotation.Transactional;

/** Failing methods that a framework's proxy would run in a transaction. */
public final class Annotated {
  private Annotated() {}

  @Transactional
  @Retention(RetentionPolicy.RUNTIME)
  @interface Writes {}

  @Writes
  @Retention(RetentionPolicy.RUNTIME)
  @interface UseCase {}

  static class Plain {
    String run() {
      throw new IllegalStateException("half done");
    }
  }

  static final class Composed extends Plain {
    @Writes
    @Override
    String run() {
      return super.run();
    }
  }

  @UseCase
  interface Service {}

  static final class Inheriting extends Plain implements Service {}

  public static String run(String which) {
    return (which.equals("composed")
            ? new Composed()
            : which.equals("inherited") ? new Inheriting() : new Plain())
        .run();
  }
}
