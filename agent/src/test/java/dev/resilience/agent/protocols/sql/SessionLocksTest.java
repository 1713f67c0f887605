package dev.resilience.agent.protocols.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SessionLocksTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      get_lock('a', 1)                  | release_lock('a')            | false | false
      get_lock('a', 1) from dual        | release_lock('a')            | false | false
      get_lock('a', 1)                  | release_lock('b')            | true  | true
      get_lock(?, 1)                    | release_lock(?)              | false | true
      get_lock(?, 1)                    | release_all_locks()          | false | false
      pg_advisory_lock(1, 2)            | pg_advisory_unlock(1,2)      | false | false
      pg_advisory_lock(1)               | pg_advisory_unlock_shared(1) | true  | true
      pg_advisory_lock(id) from account | pg_advisory_unlock(?)        | true  | true
      """)
  void onlyAReleaseOfTheSameNameOrOfAllProvesThatNoLockIsHeld(
      String take, String release, boolean counted, boolean possible) {
    SessionLocks locks = new SessionLocks();

    locks.apply(Sql.read("select " + take, Dialect.OTHER).locks);
    locks.apply(Sql.read("select " + release, Dialect.OTHER).locks);

    assertThat(locks.areHeld()).isEqualTo(counted);
    assertThat(locks.mayBeHeld()).isEqualTo(possible);
    locks.releaseAll();
  }
}
