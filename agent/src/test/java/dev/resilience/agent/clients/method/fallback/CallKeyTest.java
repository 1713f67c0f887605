package dev.resilience.agent.clients.method.fallback;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.boot.Access;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class CallKeyTest {
  @BeforeAll
  static void obtainAccess() throws ReflectiveOperationException {
    Access.obtain(ByteBuddyAgent.install());
  }

  private final String receiver = "receiver";

  private Object key(Object... arguments) {
    return CallKey.of(receiver, arguments);
  }

  @Test
  void equalArgumentsOnTheVeryReceiverAreTheSameCall() {
    assertThat(key("a", new int[] {1}, null, Map.of(1, List.of(2))))
        .isNotNull()
        .isEqualTo(key("a", new int[] {1}, null, Map.of(1, List.of(2))));
    assertThat(CallKey.of(new ArrayList<>(), new Object[0]))
        .isNotEqualTo(CallKey.of(new ArrayList<>(), new Object[0]));
  }

  private static final class Query {
    String user;

    Query(String user) {
      this.user = user;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Query query && user.equals(query.user);
    }

    @Override
    public int hashCode() {
      return user.hashCode();
    }
  }

  @Test
  void anArgumentThatIsRefilledForAnotherUserIsAnotherCallEvenIfItsHashStays() {
    Query reused = new Query("Aa");
    Object first = key(reused);
    assertThat(key(reused)).isEqualTo(first);
    assertThat(key(new Query("Aa"))).isEqualTo(first);

    reused.user = "BB";
    assertThat(key(reused)).hasSameHashCodeAs(first).isNotEqualTo(first);
    assertThat(key(new Query("BB"))).isNotEqualTo(first);
  }

  private record Request(int id, Optional<String> user) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Request request && id == request.id;
    }

    @Override
    public int hashCode() {
      return id;
    }
  }

  @Test
  void anArgumentWhoseEqualsLeavesOutTheUserIsAnotherCallForAnotherUser() throws Exception {
    assertThat(key(new Request(1, Optional.of("Aa"))))
        .isEqualTo(key(new Request(1, Optional.of("Aa"))))
        .isNotEqualTo(key(new Request(1, Optional.of("BB"))));
    assertThat(key(new URL("http://ann@127.0.0.1/")))
        .isEqualTo(key(new URL("http://ann@127.0.0.1/")))
        .isNotEqualTo(key(new URL("http://bob@127.0.0.1/")));
    assertThat(key(withDefaultUser("ann")))
        .isEqualTo(key(withDefaultUser("ann")))
        .isNotEqualTo(key(withDefaultUser("bob")));
  }

  private static Properties withDefaultUser(String user) {
    Properties defaults = new Properties();
    defaults.setProperty("user", user);
    return new Properties(defaults);
  }

  @Test
  void argumentsThatOnlyLookAlikeAreOtherCalls() {
    assertThat(
            List.of(
                key(1),
                key(1L),
                key("1"),
                key("Aa"),
                key("BB"),
                key(List.of(1), List.of()),
                key(List.of(), List.of(1))))
        .doesNotHaveDuplicates();
  }

  @Test
  void aContainerThatIsChangedLaterIsAnotherCall() {
    List<String> users = new ArrayList<>(List.of("Aa"));
    Object before = key(Optional.of(users));
    users.set(0, "BB");

    assertThat(before)
        .isNotEqualTo(key(Optional.of(users)))
        .isEqualTo(key(Optional.of(new ArrayList<>(List.of("Aa")))));
  }

  @Test
  void whatCannotBeComparedGivesNoKey() {
    List<Object> endless = new ArrayList<>();
    endless.add(endless);
    record Detached() {
      @Override
      public int hashCode() {
        throw new IllegalStateException("no session");
      }
    }

    for (Object argument :
        List.of(
            new Object(), Optional.of(new Object()), endless, new byte[100_000], new Detached())) {
      assertThat(key(argument)).isNull();
    }
  }
}
