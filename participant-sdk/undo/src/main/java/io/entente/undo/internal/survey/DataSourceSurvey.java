package io.entente.undo.internal.survey;

import io.entente.undo.internal.sql.NormalizedSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** What all connections of one surveyed data source share. */
public final class DataSourceSurvey {
  final StatementChecker checker;
  final SurveyFindings findings = new SurveyFindings();

  /** What connections have left, since they were closed inside a transaction. */
  final UncheckedStatements left = new UncheckedStatements();

  final AtomicInteger connections = new AtomicInteger();

  public DataSourceSurvey(StatementChecker checker) {
    this.checker = checker;
  }

  /**
   * Checks what has been left, on a connection of its own. It asks for none while the application
   * has one, which may be the pool's last.
   */
  public SurveyFindings.Summary summary(DataSource source) {
    if (!left.isEmpty() && connections.get() == 0) {
      try (Connection connection = source.getConnection()) {
        settle(connection, left);
      } catch (SQLException e) {
        return findings.summary(); // They count as omitted.
      }
    }
    return findings.summary();
  }

  void settle(Connection connection, UncheckedStatements backlog) {
    for (UncheckedStatements.Item item : backlog.takeAll()) {
      note(item.run(), checker.judge(connection, item.run().sample()), item.count());
    }
  }

  void note(ExecutedSample run, List<FailedCheck> verdicts, long count) {
    boolean kept = true;
    for (FailedCheck verdict : verdicts) {
      if (verdict.refused() || !run.excused()) {
        String outline =
            NormalizedSql.of(verdict.order().sql(), verdict.order().prepared(), run.syntax());
        kept &= findings.add(outline, verdict, run.caller(), count);
      }
    }
    findings.countSettled(kept ? count : 0);
  }
}
