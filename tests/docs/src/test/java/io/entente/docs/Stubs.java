package io.entente.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.server.launch.Main;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import io.entente.sdk.Step;
import io.entente.sdk.Tcc;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import javax.sql.DataSource;

/** What skeletons use in place of the services and the SQL that a page takes for granted. */
public final class Stubs {
  private Stubs() {}

  /** Serves a TCC resource whose Try gives this result. */
  public static <I, R> void serveTcc(Entente entente, Resource<I, R> resource, R result) {
    entente.serve(
        resource,
        new Tcc<I, R>() {
          @Override
          public R reserve(Branch branch, I input) {
            return result;
          }

          @Override
          public void confirm(Branch branch, I input, R reserved) {}

          @Override
          public void cancel(Branch branch, I input, R reserved) {}
        },
        Barrier.none());
  }

  /** Serves a step that gives this result. */
  public static <I, R> void serveStep(Entente entente, Resource<I, R> resource, R result) {
    entente.serve(
        resource,
        new Step<I, R>() {
          @Override
          public R run(Branch branch, I input) {
            return result;
          }

          @Override
          public void compensate(Branch branch, I input, R done) {}
        },
        Barrier.none());
  }

  /** Serves an action that has no result. */
  public static <I> void serveAction(Entente entente, Resource<I, Void> resource) {
    entente.serve(resource, (branch, input) -> null, Barrier.none());
  }

  public static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  public static void execute(DataSource database, String sql) throws SQLException {
    try (Connection connection = database.getConnection()) {
      execute(connection, sql);
    }
  }

  /** The number that a query gives. */
  public static long select(DataSource database, String sql) throws SQLException {
    try (Connection connection = database.getConnection();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      rows.next();
      return rows.getLong(1);
    }
  }

  /** The text of a page's first block in a language. */
  public static String firstBlock(String page, String language) throws IOException {
    return Page.read(Page.ROOT.resolve(page)).blocks().stream()
        .filter(block -> block.language().equals(language))
        .findFirst()
        .orElseThrow()
        .text();
  }

  /** Runs {@code entente} against a coordinator. It must succeed. */
  public static void command(TestCoordinator coordinator, String... arguments) {
    StringWriter printed = new StringWriter();
    PrintWriter out = new PrintWriter(printed);
    int exit =
        Main.run(
            arguments,
            Map.of("ENTENTE_SERVER", coordinator.httpAddress().toString()),
            new Terminal(out, out, false));
    assertThat(exit).withFailMessage(printed::toString).isZero();
  }
}
