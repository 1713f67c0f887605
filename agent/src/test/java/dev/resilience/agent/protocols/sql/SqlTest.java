package dev.resilience.agent.protocols.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      select a, count(*) from t where b in (1, 2) group by a      | false
      with x as (select max(a) from t) select * from x            | false
      select replace(a, 'update', 'f(') from t                    | false
      select cast(a as decimal(10, 2)) from t -- for update       | false
      show search_path                                            | false
      begin; select 1                                             | false
      select * from t for update                                  | true
      select * from t for share                                   | true
      select * from t lock in share mode                          | true
      select * from t with (updlock)                              | true
      select * into u from t                                      | true
      with x as (update t set a = 1 returning a) select * from x  | true
      select * from final table (insert into t values (1))        | true
      explain analyze delete from t                               | true
      select pg_catalog.lower(a) from t                           | false
          select app.lower(a) from t                                  | true
          select pay /* now */ (1)                                    | true
          select pay(1)                                               | true
      select * from "Pay" (1)                                     | true
      select [dbo].[pay](1)                                       | true
      select 'it\\'s', pay(1), 'a'                                | true
      select 1; delete from t                                     | true
      select /*!50000 pay(1), */ 1                                | true
      {call report(?)}                                            | true
      begin pay; end;                                             | true
      """)
  void aStatementOnlyReadsIfNothingInItCouldWrite(String text, boolean mayWrite) {
    assertThat(Sql.read(text, Dialect.OTHER).mayWrite).isEqualTo(mayWrite);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      POSTGRESQL | select pg_catalog.pg_advisory_unlock(?)            | true
      POSTGRESQL | select pg_advisory_unlock_shared(1, 2)             | true
      POSTGRESQL | select pg_advisory_unlock_all()                    | true
      POSTGRESQL | discard all                                        | true
      POSTGRESQL | set search_path to default                         | true
      POSTGRESQL | select set_config('app.tenant', '', false)         | true
      POSTGRESQL | unlisten *                                         | true
      POSTGRESQL | reset role; deallocate all                         | true
      MYSQL      | do release_lock('a')                               | true
      MYSQL      | select release_all_locks()                         | true
      MYSQL      | unlock instance                                    | true
      MYSQL      | /*!40014 SET FOREIGN_KEY_CHECKS=1 */               | true
      MYSQL      | drop temporary table if exists t                   | true
      SQL_SERVER | {? = call sp_releaseapplock(?, 'Session')}         | true
      SQL_SERVER | set identity_insert t off                          | true
      SQL_SERVER | drop table #t                                      | true
      SQL_SERVER | revert                                             | true
      ORACLE     | begin ? := dbms_lock.release(?); end;              | true
      ORACLE     | {call dbms_session.reset_package}                  | true
      ORACLE     | begin dbms_session.clear_identifier; end;          | true
      ORACLE     | alter session set current_schema = app             | true
      H2         | set exclusive 0                                    | true
      SQLITE     | pragma foreign_keys = on                           | true
      POSTGRESQL | select 'pg_advisory_unlock(1)'                     | false
      POSTGRESQL | set local role app                                 | false
      POSTGRESQL | select set_config('app.tenant', ?, true)           | false
      MYSQL      | set statement max_statement_time = 1 for select 1  | false
      MYSQL      | set @a = (select count(*) from t)                  | false
      SQL_SERVER | set nocount on update t set a = 1                  | false
      SQL_SERVER | set nocount on; select 1                           | false
      """)
  void givingBackALockOrResettingAConnectionIsKnownInEachSpelling(
      Dialect dialect, String text, boolean givesBack) {
    assertThat(Sql.read(text, dialect).givesBack()).isEqualTo(givesBack);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      POSTGRESQL | select pg_advisory_lock(1), pg_advisory_lock(2)       | true  | true
      POSTGRESQL | select pg_try_advisory_lock(1)                        | false | true
      POSTGRESQL | select pg_advisory_xact_lock(1)                       | true  | false
      POSTGRESQL | update job set a = 1 where pg_try_advisory_lock(id)   | false | true
      MYSQL      | insert into run values (GET_LOCK('a', 9))             | true  | true
      MYSQL      | update t set get_lock = 1                             | false | false
      POSTGRESQL | lock table t                                          | true  | false
      MYSQL      | lock tables t write                                   | true  | true
      MYSQL      | flush tables with read lock                           | true  | true
      MYSQL      | select * from t lock in share mode                    | false | false
      SQL_SERVER | exec sp_getapplock 'a', 'Exclusive', 'Session'        | true  | true
      SQL_SERVER | exec sp_getapplock @Resource = ?, @LockMode = 'Shared' | true | false
      ORACLE     | {? = call dbms_lock.request(?)}                       | true  | true
      """)
  void aLockThatOutlastsItsTransactionIsToldFromOneThatDoesNot(
      Dialect dialect, String text, boolean waits, boolean outlasts) {
    LockUse use = Sql.read(text, dialect).locks;

    assertThat(use.waits()).isEqualTo(waits);
    assertThat(!use.taken().isEmpty() || use.locksTables()).isEqualTo(outlasts);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      OTHER      | /* a */ ALTER TABLE t ADD b int                            | true
      OTHER      | set lock_timeout = 1; create index concurrently on t (a)   | true
      OTHER      | do $$ begin alter table t drop b; end $$                   | true
      OTHER      | begin execute immediate 'create unique index i on t (a)'; end; | true
      SQL_SERVER | if object_id('t') is null create table t (a int)           | true
      SQL_SERVER | exec sp_rename 't', 'u'                                    | true
      MYSQL      | set statement lock_wait_timeout = 1 for alter table t add a int | true
          MYSQL      | execute prepared_earlier                                   | true
          OTHER      | create temporary table t as select * from u                | false
      OTHER      | alter session set current_schema = app                     | false
      OTHER      | insert into log values ('drop table t')                    | false
      """)
  void aSchemaChangeIsFoundInScriptsAndProceduralCodeToo(
      Dialect dialect, String text, boolean changesSchema) {
    assertThat(Sql.read(text, dialect).changesSchema).isEqualTo(changesSchema);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      POSTGRESQL | update t set a = 1; select pg_advisory_unlock(1)          | true
      POSTGRESQL | select pay(1), pg_advisory_unlock(1)                      | true
      POSTGRESQL | select set_config('app.tenant', '1', false), pay(1)       | true
      MYSQL      | update t set a = release_lock('a')                        | true
      SQL_SERVER | delete from t exec sp_releaseapplock 'a', 'Session'       | true
      POSTGRESQL | select pg_catalog.pg_advisory_unlock(hashtext(?))         | false
      POSTGRESQL | select set_config('app.tenant', '', false)                | false
      MYSQL      | do release_lock(concat('a', 'b'))                         | false
      SQL_SERVER | {? = call sp_releaseapplock(?, 'Session')}                | false
      ORACLE     | begin ? := dbms_lock.release(?); end;                     | false
      ORACLE     | {call dbms_session.set_identifier(?)}                     | false
      SQLITE     | pragma table_info(t)                                      | false
      """)
  void aChangeIsNotHiddenByGivingSomethingBack(Dialect dialect, String text, boolean changesData) {
    Sql sql = Sql.read(text, dialect);

    assertThat(sql.givesBack()).isTrue();
    assertThat(sql.changesData).isEqualTo(changesData);
    assertThat(sql.isWork()).isEqualTo(changesData);
  }

  @ParameterizedTest
  @ValueSource(strings = {"select 1--1, pay()", "select 1 # it's\n, pay()"})
  void aCallIsNotHiddenByWhatMySqlAloneTakesOrDoesNotTakeForAComment(String text) {
    assertThat(Sql.read(text, Dialect.MYSQL).mayWrite).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"select 7 into @tenant", "select @tenant := 7", "update t set a = (@n := @n + 1)"})
  void anAssignmentToAVariableLeavesStateThatCannotBeSetAgain(String text) {
    assertThat(Sql.read(text, Dialect.MYSQL).state).isEqualTo(StateChange.OTHER);
  }
}
