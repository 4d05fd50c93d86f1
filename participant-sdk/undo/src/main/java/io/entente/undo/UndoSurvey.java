package io.entente.undo;

import io.entente.protocol.internal.Text;
import io.entente.undo.internal.jdbc.SurveyedDataSource;
import io.entente.undo.internal.schema.OrmMappings;
import io.entente.undo.internal.survey.DataSourceSurvey;
import io.entente.undo.internal.survey.StatementChecker;
import io.entente.undo.internal.survey.SurveyFindings;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;

/**
 * Finds the statements that a global transaction would refuse. It needs no coordinator and no
 * tables, and every statement runs as it would without it. Safe for many threads.
 *
 * <pre>{@code
 * UndoSurvey survey = JdbcUndoLog.builder(pool).survey();
 * runTests(survey.dataSource());
 * System.out.println(survey.report());
 * }</pre>
 */
public final class UndoSurvey {
  private final DataSource source;
  private final DataSourceSurvey survey;
  private final DataSource surveyed;

  /**
   * Statements that differ only in their values, or in the length of an IN or VALUES list.
   *
   * @param statement their text, with ? for each value
   * @param reason why they would be refused, or why they could not be checked
   * @param count how often they have run; a prepared batch is one execution
   * @param callers the first ten places in the application's code that have run them
   */
  public record Finding(String statement, String reason, long count, List<String> callers) {}

  /**
   * What a survey has found, with the most frequent first. Its {@code toString} is for people.
   *
   * @param executions how many statements and batches have run
   * @param refused what a global transaction would refuse
   * @param unchecked what could not be checked, as when its table had gone by the end of its
   *     transaction
   * @param omitted the executions whose transactions are still open, or that it had no room for
   */
  public record Report(
      long executions, List<Finding> refused, List<Finding> unchecked, long omitted) {
    @Override
    public String toString() {
      StringBuilder text =
          new StringBuilder("Executions: " + executions)
              .append(". Distinct statements that a global transaction would refuse: ")
              .append(refused.size())
              .append('.');
      refused.forEach(finding -> describe("Refused", finding, text));
      unchecked.forEach(finding -> describe("Not checked", finding, text));
      if (omitted > 0) {
        text.append("\n\nExecutions left out, in open transactions or for want of room: ")
            .append(omitted)
            .append('.');
      }
      return text.toString();
    }

    private static void describe(String verdict, Finding finding, StringBuilder text) {
      text.append("\n\n" + verdict + " (" + finding.count + "): ")
          .append(Text.printable(finding.statement))
          .append("\n  because ")
          .append(Text.printable(finding.reason));
      finding.callers.forEach(caller -> text.append("\n  at ").append(caller));
    }
  }

  UndoSurvey(
      DataSource source, Set<String> trusted, OrmMappings mappings, boolean assumesNoTriggers) {
    this.source = source;
    survey = new DataSourceSurvey(new StatementChecker(trusted, mappings, assumesNoTriggers));
    surveyed = SurveyedDataSource.wrap(source, survey, mappings);
  }

  /** The data source to give to the application. */
  public DataSource dataSource() {
    return surveyed;
  }

  /** What it has found so far. Call it before the pool closes, since it may need a connection. */
  public Report report() {
    SurveyFindings.Summary summary = survey.summary(source);
    return new Report(
        summary.seen(), findings(summary, true), findings(summary, false), summary.omitted());
  }

  private static List<Finding> findings(SurveyFindings.Summary summary, boolean refused) {
    return summary.entries().stream()
        .filter(entry -> entry.refused() == refused)
        .map(
            entry -> new Finding(entry.statement(), entry.reason(), entry.count(), entry.callers()))
        .toList();
  }
}
