package io.entente.undo.differential;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariConfig;
import io.entente.sdk.Entente;
import io.entente.sdk.Rejected;
import io.entente.sdk.RolledBackException;
import io.entente.undo.JdbcUndoLog;
import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import io.entente.undo.differential.ScriptRunner.Outcome;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Random scripts on random schemas do in a global transaction just what they do on a bare twin, and
 * a rollback leaves every table as it was. -Dseeds=N and -DfirstSeed=N choose the seeds.
 */
class UndoDifferentialTest extends UndoRig {
  private static final int SEEDS = Integer.getInteger("seeds", 6);
  private static final int FIRST_SEED = Integer.getInteger("firstSeed", 1);
  private static final int SCRIPTS = 3;

  /** The only reasons for which a statement may be refused. */
  private static final List<String> REFUSALS =
      List.of(
          "a new key that cannot be worked out beforehand",
          "a default, by which they could not be found",
          "which has no key to update them by",
          "spell their parent's key in another way",
          "a MERGE cannot tell apart the rows",
          "a MERGE that deletes rows cannot also set a key",
          "since the database alone knows their keys");

  private DataSource twin;
  private Entente impatient;
  private int changed;

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void scriptsDoWhatTheyWouldAndAreUndoneWhole(UndoDatabaseKind chosen) throws Exception {
    kind = chosen;
    plain = pool(settings(chosen));
    twin = pool(settings(chosen));
    // A rollback that parks must not hold the other seeds up.
    impatient = own(client("scripts").phaseTwoWait(Duration.ofSeconds(1)).connect());
    wrapped = impatient.dataSource("db", JdbcUndoLog.of(plain));
    List<Integer> failed = new ArrayList<>();
    StringJoiner stories = new StringJoiner("\n\n");
    for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      StringJoiner story = new StringJoiner("\n");
      try {
        trySeed(seed, story);
      } catch (AssertionError | SQLException | RuntimeException e) {
        failed.add(seed);
        String told = "Seed %d on %s: %s\n%s".formatted(seed, chosen, causes(e), story);
        stories.add(told);
        System.err.println(told); // A long run may be cut short.
      }
    }
    assertThat(failed).as(stories::toString).isEmpty();
    assertThat(changed).isGreaterThan(SEEDS * SCRIPTS / 2);
    eventually().untilAsserted(() -> assertThat(locks()).isEmpty());
  }

  private static String causes(Throwable error) {
    return error instanceof AssertionError
        ? error.getMessage()
        : error.getCause() == null
            ? error + " at " + Stream.of(error.getStackTrace()).limit(4).toList()
            : error + "\n" + causes(error.getCause());
  }

  private static HikariConfig settings(UndoDatabaseKind chosen) throws SQLException {
    HikariConfig settings = chosen.fresh();
    settings.setJdbcUrl(
        settings.getJdbcUrl()
            + (chosen.isMySql() ? "&allowMultiQueries=true" : "")
            // Its bulk protocol gives no counts.
            + (chosen == UndoDatabaseKind.MARIADB ? "&useBulkStmtsForInserts=false" : ""));
    return settings;
  }

  private void trySeed(int seed, StringJoiner story) throws SQLException {
    SeededChoices choices = new SeededChoices(seed);
    RandomSchema schema = new RandomSchema("s" + seed, kind, choices);
    for (String sql : schema.create()) {
      story.add(sql);
      run(plain, sql);
      run(twin, sql);
    }
    RandomScript scripts = new RandomScript(schema, choices);
    for (int i = 0; i < SCRIPTS; i++) {
      List<ScriptStep> filling = scripts.filling();
      fill(plain, filling);
      fill(twin, filling);
      List<ScriptStep> steps = scripts.steps();
      int isolation =
          choices.oneIn(2) || (kind == UndoDatabaseKind.H2 && !suitsRepeatableH2(schema, steps))
              ? Connection.TRANSACTION_READ_COMMITTED
              : Connection.TRANSACTION_REPEATABLE_READ;
      story.add("-- At isolation level " + isolation + ", on these rows:");
      tables(plain, schema).forEach(story::add);
      for (int step = 0; step < steps.size(); step++) {
        story.add(step + ". " + steps.get(step));
      }
      tryScript(new Script(schema, isolation, steps));
    }
    run(plain, drop(schema));
    run(twin, drop(schema));
  }

  /**
   * At REPEATABLE READ, the bare H2 fails in a cascade with a NullPointerException, and goes on
   * showing rows that a failed statement or a savepoint has taken back.
   */
  private static boolean suitsRepeatableH2(RandomSchema schema, List<ScriptStep> steps) {
    return !schema.hasLinks() && !steps.contains(ScriptStep.of(ScriptStep.Kind.MANUAL));
  }

  private record Script(RandomSchema schema, int isolation, List<ScriptStep> steps) {}

  /** Plays it to a rollback, then on the twin, and then to a commit. */
  private void tryScript(Script script) throws SQLException {
    RandomSchema schema = script.schema;
    List<String> before = exactly(schema);
    List<Outcome> undone = new ArrayList<>();
    String xid = impatient.newXid();
    try {
      impatient.inTransaction(
          xid,
          tx -> {
            undone.addAll(play(wrapped, script, null));
            changed += exactly(schema).equals(before) ? 0 : 1;
            throw new Rejected("no");
          });
    } catch (RolledBackException e) {
      if (!(e.getCause() instanceof Rejected)) {
        throw e;
      }
    }
    List<Outcome> expected = play(twin, script, undone);
    compare(undone, expected);
    if (!exactly(schema).equals(before)) {
      awaitRollback(xid);
      assertSame("after the rollback", exactly(schema), before);
    }
    compare(
        impatient.inTransaction(impatient.newXid(), tx -> play(wrapped, script, null)), expected);
    assertSame(
        "after the commit",
        ScriptRunner.comparable(tables(plain, schema)),
        ScriptRunner.comparable(tables(twin, schema)));
  }

  /** The twin takes the outcomes under the undo log, and leaves out the steps that were refused. */
  private static List<Outcome> play(DataSource source, Script script, @Nullable List<Outcome> model)
      throws SQLException {
    List<Outcome> outcomes = new ArrayList<>();
    try (Connection connection = source.getConnection()) {
      connection.setTransactionIsolation(script.isolation);
      ScriptRunner runner = new ScriptRunner(connection, script.schema);
      for (ScriptStep step : script.steps) {
        SQLException error = model == null ? null : model.get(outcomes.size()).error();
        outcomes.add(
            model == null
                ? runner.play(step)
                : error != null && isRefusal(error)
                    ? runner.fail(step, error)
                    : runner.playWhole(step));
      }
      connection.setAutoCommit(true);
    }
    return outcomes;
  }

  private static boolean isRefusal(SQLException error) {
    String message = String.valueOf(error.getMessage());
    return message.contains("has not run it") && REFUSALS.stream().anyMatch(message::contains);
  }

  private void compare(List<Outcome> actual, List<Outcome> expected) {
    for (int i = 0; i < expected.size(); i++) {
      SQLException error = actual.get(i).error();
      SQLException bare = expected.get(i).error();
      String where = "step %d, with error %s, and bare %s".formatted(i, error, bare);
      assertSame(where, actual.get(i).lines(), expected.get(i).lines());
      // Any other error is the undo log's own, or shows that the script is not SQL.
      if (error != null && !isRefusal(error) && !(isAboutData(error) && isAboutData(bare))) {
        throw new AssertionError(where);
      }
    }
  }

  /** The last state is H2's for a MERGE with NULL in its key. */
  private static boolean isAboutData(@Nullable SQLException error) {
    return error != null && String.valueOf(error.getSQLState()).matches("2[1237].*|90081");
  }

  private static void assertSame(String where, List<String> actual, List<String> expected) {
    if (!actual.equals(expected)) {
      throw new AssertionError(
          "%s\n  unexpected: %s\n  missing: %s"
              .formatted(where, without(actual, expected), without(expected, actual)));
    }
  }

  /** The command prints nothing for a transaction that the coordinator has not heard of. */
  private void awaitRollback(String xid) {
    String shown =
        eventually()
            .until(
                () -> entente("tx", "show", xid).out(),
                text -> text.isEmpty() || text.contains("ROLLED_BACK") || text.contains("parked"));
    if (shown.contains("parked")) {
      throw new AssertionError(
          "the rollback has parked: "
              + shown.substring(shown.indexOf("last error"), shown.indexOf("Timeline")));
    }
  }

  private static List<String> without(List<String> all, List<String> some) {
    List<String> rest = new ArrayList<>(all);
    some.forEach(rest::remove);
    return rest;
  }

  private static void fill(DataSource source, List<ScriptStep> steps) throws SQLException {
    try (Connection connection = source.getConnection()) {
      for (ScriptStep step : steps) {
        try {
          step.run(connection);
        } catch (SQLException e) {
          if (!isAboutData(e)) {
            throw new SQLException(step + ": " + e, e);
          }
        }
      }
    }
  }

  private static List<String> tables(DataSource source, RandomSchema schema) throws SQLException {
    try (Connection connection = source.getConnection()) {
      return ScriptRunner.tables(connection, schema);
    }
  }

  /** The checksum of a table with JSON or a virtual column varies by itself. */
  private List<String> exactly(RandomSchema schema) throws SQLException {
    List<String> all = new ArrayList<>(tables(plain, schema));
    for (RandomTable table : kind.isMySql() ? schema.tables : List.<RandomTable>of()) {
      if (!table.create().get(0).matches(".*(JSON|VIRTUAL).*")) {
        all.addAll(query("CHECKSUM TABLE " + table.name));
      }
    }
    return all;
  }

  private String[] drop(RandomSchema schema) {
    String drop = "DROP TABLE " + names(schema);
    return kind.isMySql()
        ? new String[] {"SET foreign_key_checks = 0", drop, "SET foreign_key_checks = 1"}
        : new String[] {drop + " CASCADE"};
  }

  private static String names(RandomSchema schema) {
    return String.join(", ", schema.tables.stream().map(table -> table.name).toList());
  }
}
