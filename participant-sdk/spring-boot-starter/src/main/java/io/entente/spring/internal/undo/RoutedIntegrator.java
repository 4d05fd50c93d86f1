package io.entente.spring.internal.undo;

import io.entente.undo.internal.hibernate.MappingsIntegrator;
import java.util.List;
import javax.sql.DataSource;

/** Gives Hibernate's mappings to every target of a router. Only Hibernate loads it. */
public final class RoutedIntegrator extends MappingsIntegrator {
  @Override
  protected List<DataSource> targets(DataSource source) {
    try {
      return DataSourceRoutes.ends(source);
    } catch (IllegalArgumentException e) {
      return List.of(source); // A router that chooses by itself has no list of targets.
    }
  }
}
