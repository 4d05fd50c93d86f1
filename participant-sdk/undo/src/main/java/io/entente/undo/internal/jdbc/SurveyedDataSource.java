package io.entente.undo.internal.jdbc;

import io.entente.undo.internal.schema.OrmMappings;
import io.entente.undo.internal.survey.DataSourceSurvey;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A data source whose statements are surveyed. */
public final class SurveyedDataSource extends JdbcWrapper {
  private final DataSource source;
  private final DataSourceSurvey survey;
  private final OrmMappings mappings;

  private SurveyedDataSource(DataSource source, DataSourceSurvey survey, OrmMappings mappings) {
    this.source = source;
    this.survey = survey;
    this.mappings = mappings;
  }

  public static DataSource wrap(DataSource source, DataSourceSurvey survey, OrmMappings mappings) {
    return proxy(DataSource.class, new SurveyedDataSource(source, survey, mappings));
  }

  @Override
  Object target() {
    return source;
  }

  @Override
  boolean isUndoLog() {
    return false;
  }

  @Override
  @Nullable Object unwrap(Class<?> type) {
    return type == OrmMappings.class ? mappings : null;
  }

  @Override
  @Nullable Object call(Object proxy, Method method, Object[] arguments) throws SQLException {
    Object result = pass(method, arguments);
    return result instanceof Connection connection
        ? proxy(Connection.class, new SurveyedConnection(connection, survey))
        : result;
  }
}
