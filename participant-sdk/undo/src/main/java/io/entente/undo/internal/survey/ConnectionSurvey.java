package io.entente.undo.internal.survey;

import io.entente.undo.internal.sql.NormalizedSql;
import io.entente.undo.internal.sql.SqlSyntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The survey of one connection. A check reads the catalog through that same connection, so it needs
 * no second one and sees the same tables. It does so only between transactions: before a statement
 * with auto-commit, and otherwise just after the commit or the rollback.
 */
public final class ConnectionSurvey {
  private static final int MAX_TEMPORARY = 1000;

  /** After one of these, JDBC may not know of a transaction, or of what the next one is to be. */
  private static final Pattern TAKES_CONTROL =
      Pattern.compile(
          "(^|; )(begin|start|xa|lock|set [^;]*\\b(transaction|autocommit))\\b|\\band chain\\b");

  private static final Pattern ABOUT_LAST_STATEMENT =
      Pattern.compile("\\b(row_count|found_rows|(warning|error)(s|_count)|diagnostics)\\b");
  private static final Pattern TEMPORARY =
      Pattern.compile("\\bcreate (?:local )?temp(?:orary)? table (?:if not exists )?([^ (;]+)");
  private static final Pattern DDL = Pattern.compile("(^|; )(create|alter|drop|rename|grant)\\b");

  private final Connection connection;
  private final DataSourceSurvey survey;
  private final UncheckedStatements waiting = new UncheckedStatements();
  private final Set<String> temporary = new HashSet<>();
  private boolean controlled;
  private boolean closed;

  /** The driver's own execution. */
  public interface Call {
    @Nullable Object run() throws SQLException;
  }

  public ConnectionSurvey(Connection connection, DataSourceSurvey survey) {
    this.connection = connection;
    this.survey = survey;
    survey.connections.incrementAndGet();
  }

  /** Runs a statement as it is, and has it checked now or later. */
  public @Nullable Object run(StatementSample sample, Call call) throws SQLException {
    SqlSyntax syntax;
    try {
      syntax = survey.checker.syntax(connection);
    } catch (SQLException broken) {
      return call.run();
    }
    String outline =
        sample.orders().stream()
            .map(request -> NormalizedSql.of(request.sql(), request.prepared(), syntax))
            .collect(Collectors.joining("; "))
            .toLowerCase(Locale.ROOT);
    survey.findings.countSeen();
    List<FailedCheck> verdicts = null;
    if (isBetweenStatements()
        && !(syntax.family() == SqlSyntax.Family.MYSQL
            && ABOUT_LAST_STATEMENT.matcher(outline).find())) {
      catchUp();
      verdicts = survey.checker.judge(connection, sample);
    }
    boolean failed = true;
    try {
      Object result = call.run();
      failed = false;
      return result;
    } finally {
      boolean excused = failed || temporary.stream().anyMatch(outline::contains);
      ExecutedSample run =
          new ExecutedSample(sample, syntax, outline, CallSiteFinder.first(), excused);
      if (verdicts == null) {
        waiting.add(new UncheckedStatements.Item(run, 1));
      } else {
        survey.note(run, verdicts, 1);
      }
      hear(outline);
    }
  }

  private void hear(String outline) {
    controlled |= TAKES_CONTROL.matcher(outline).find();
    if (DDL.matcher(outline).find()) {
      survey.checker.forget();
      TEMPORARY
          .matcher(outline)
          .results()
          .limit(MAX_TEMPORARY - temporary.size())
          .forEach(found -> temporary.add(" " + found.group(1)));
    }
  }

  private boolean isBetweenStatements() {
    try {
      return !controlled && connection.getAutoCommit();
    } catch (SQLException broken) {
      return false;
    }
  }

  private void catchUp() {
    survey.settle(connection, waiting);
    survey.settle(connection, survey.left);
  }

  /** Hears that a transaction has ended, and leaves none open. */
  public void ended() {
    if (controlled || (waiting.isEmpty() && survey.left.isEmpty())) {
      return;
    }
    try {
      boolean commits = connection.getAutoCommit();
      // So that no check opens a transaction, or fails because another has.
      connection.setAutoCommit(true);
      try {
        catchUp();
      } finally {
        connection.setAutoCommit(commits);
      }
    } catch (SQLException broken) {
      leave(); // The commit has succeeded, and must not seem to have failed.
    }
  }

  /** Comes before the connection is closed. */
  public void close() {
    if (!closed) {
      closed = true;
      if (isBetweenStatements()) {
        survey.settle(connection, waiting);
      }
      leave();
      survey.connections.decrementAndGet();
    }
  }

  private void leave() {
    waiting.takeAll().forEach(survey.left::add);
  }
}
