package io.entente.spring.internal.undo;

import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.aop.framework.Advised;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Follows Spring's routing and delegating data sources. */
final class DataSourceRoutes {
  private DataSourceRoutes() {}

  /** The data sources that its connections may come from. */
  static List<DataSource> ends(DataSource source) {
    if (source instanceof AbstractRoutingDataSource router) {
      return Stream.concat(
              router.getResolvedDataSources().values().stream(),
              Stream.ofNullable(router.getResolvedDefaultDataSource()))
          .flatMap(target -> ends(target).stream())
          .toList();
    } else if (source instanceof DelegatingDataSource front
        && front.getTargetDataSource() != null
        && (!(source instanceof Advised) || UndoSources.routes(source))) {
      return ends(front.getTargetDataSource());
    }
    return List.of(source);
  }
}
