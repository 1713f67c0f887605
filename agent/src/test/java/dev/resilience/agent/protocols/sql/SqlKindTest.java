package dev.resilience.agent.protocols.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlKindTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      select 1                                        | PLAIN
      (select 1) union (select 2)                     | PLAIN
      /* commit */ Update t set a = 'begin' ;         | PLAIN
      with x as (select 1) insert into t select * from x | PLAIN
      select a #> '{b}' from t                        | PLAIN
      update t set a = 1; update u set a = 1          | OTHER
      update t set a = 'it\\'s'; delete from u        | OTHER
      select a # b from t; delete from u              | OTHER
      {call pay(?)}                                   | OTHER
      {? = call pay(?)}                               | OTHER
      begin pay(1); end;                              | OTHER
      do $$ begin commit; end $$                      | OTHER
      create table t (a int)                          | OTHER
      ;                                               | OTHER
      begin                                           | BEGIN
      BEGIN ISOLATION LEVEL SERIALIZABLE              | BEGIN
      begin immediate                                 | BEGIN
      start transaction read only                     | BEGIN
      xa start 'a'                                    | BEGIN
      savepoint a                                     | BEGIN
      begin; update t set a = 1                       | BEGIN
      commit; begin                                   | BEGIN
      begin; savepoint a; rollback to a               | BEGIN
      begin; update t set a = 1; commit               | SCRIPT_THAT_ENDS
      begin; update t set a = 1; end                  | SCRIPT_THAT_ENDS
      commit; update t set a = 1                      | OTHER
      commit;                                         | COMMIT
      end                                             | COMMIT
      commit and no chain                             | COMMIT
      prepare transaction 'a'                         | COMMIT
      rollback work                                   | ROLLBACK
      commit and chain                                | WIND_UP
      rollback work to savepoint a                    | WIND_UP
      release savepoint a                             | WIND_UP
      unlock tables                                   | WIND_UP
      set autocommit=0                                | MANUAL_COMMIT
      SET @@session.autocommit = OFF                  | MANUAL_COMMIT
      set autocommit = 1                              | AUTO_COMMIT
      set search_path = a                             | OTHER
      """)
  void theFirstWordsTellWhatAStatementDoes(String sql, SqlKind expected) {
    assertThat(SqlKind.of(sql)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      update t set a = 'delete'                       | PLAIN
      select * from t where a in (select a from u)    | PLAIN
      insert t values (1) update u set a = 1          | OTHER
      insert t values (1) select * from u             | OTHER
      select * into v from t select * from u          | OTHER
      select 1 exec pay                               | OTHER
      set xact_abort on begin tran                    | BEGIN
      if @@trancount = 0 begin transaction            | BEGIN
      begin tran update t set a = 1 commit            | SCRIPT_THAT_ENDS
      if @@trancount > 0 commit tran                  | COMMIT
      if @@trancount > 0 rollback                     | ROLLBACK
      set implicit_transactions on                    | MANUAL_COMMIT
      """)
  void sqlServersStatementsNeedNoSemicolon(String sql, SqlKind expected) {
    assertThat(TransactSql.of(sql)).isEqualTo(expected);
  }

  @Test
  void wordsLeaveOutCommentsAndQuotedText() {
    SqlWords words = new SqlWords("# a\n-- b;\nOne /* c; */ 'd;''e' \"f\" `g` $$h;$$ two_2; 3", 0);

    assertThat(wordsOf(words)).containsExactly("ONE", "TWO_2");
    SqlWords second = words.nextStatement();
    assertThat(wordsOf(second)).containsExactly("3");
    assertThat(second.nextStatement()).isNull();
  }

  @Property(seed = "1", tries = 2000)
  void commentsAndSpaceBeforeAStatementChangeNothing(
      @ForAll("padding") String padding, @ForAll("statements") String sql) {
    assertThat(SqlKind.of(padding + sql)).isEqualTo(SqlKind.of(sql));
  }

  @Property(seed = "2", tries = 5000)
  void noScriptIsTakenForOneStatementHoweverItIsQuoted(
      @ForAll("noise") String before, @ForAll("noise") String after) {
    String script = "update t set a = " + before + "; delete from u " + after;

    assertThat(SqlKind.of(script)).isNotEqualTo(SqlKind.PLAIN);
    assertThat(TransactSql.of(script)).isNotEqualTo(SqlKind.PLAIN);
  }

  @Property(seed = "3", tries = 5000)
  void anyTextIsReadToItsEndInNoMoreStatementsThanItHasSemicolons(
      @ForAll("noise") String noise, @ForAll String text) {
    String sql = noise + text + noise;
    int statements = 0;
    for (SqlWords words = new SqlWords(sql, 0); words != null; words = words.nextStatement()) {
      statements++;
      assertThat(wordsOf(words)).noneMatch(word -> word.isEmpty() || word.contains(";"));
    }

    assertThat(statements).isLessThanOrEqualTo(sql.split(";", -1).length);
    assertThat(SqlKind.of(sql)).isNotNull();
  }

  @Provide
  Arbitrary<String> padding() {
    return joined(" ", "\n", "\t", "/* call; ' */", "-- select; \"\n", "# update; '\n", "/**/");
  }

  @Provide
  Arbitrary<String> statements() {
    return Arbitraries.of("begin", "commit", "rollback to a", "call a()", "set autocommit=0");
  }

  @Provide
  Arbitrary<String> noise() {
    return joined(
        "'", "\"", "`", "\\", "$$", "$a$", "/*", "*/", "--", "#", "[", "]", "\n", " ", ";", "a",
        "begin ", "end ", "commit ");
  }

  private static Arbitrary<String> joined(String... pieces) {
    return Arbitraries.of(pieces).list().ofMaxSize(8).map(list -> String.join("", list));
  }

  private static List<String> wordsOf(SqlWords words) {
    List<String> all = new ArrayList<>();
    while (words.hasMore()) {
      all.add(words.next());
    }
    return all;
  }
}
