package io.entente.undo.internal.hibernate;

import io.entente.undo.internal.schema.OrmMappings;
import java.util.List;
import javax.sql.DataSource;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.model.relational.SqlStringGenerationContext;
import org.hibernate.boot.spi.BootstrapContext;
import org.hibernate.engine.jdbc.connections.spi.ConnectionProvider;
import org.hibernate.engine.jdbc.connections.spi.MultiTenantConnectionProvider;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.integrator.spi.Integrator;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.Table;
import org.hibernate.service.ServiceRegistry;
import org.hibernate.service.spi.SessionFactoryServiceRegistry;
import org.hibernate.service.spi.Wrapped;
import org.jspecify.annotations.Nullable;

/** Tells the undo log behind a session factory of its id tables and its version columns. */
public class MappingsIntegrator implements Integrator {
  @Override
  public void integrate(
      Metadata metadata, BootstrapContext bootstrap, SessionFactoryImplementor sessions) {
    DataSource source = source(sessions.getServiceRegistry());
    for (DataSource target : source == null ? List.<DataSource>of() : targets(source)) {
      OrmMappings mappings = OrmMappings.of(target);
      if (mappings != null) {
        read(metadata, sessions.getSqlStringGenerationContext(), mappings);
      }
    }
  }

  /** Hibernate 5 calls this one, and could not start without it. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void integrate(
      Metadata metadata,
      SessionFactoryImplementor sessions,
      SessionFactoryServiceRegistry services) {}

  @Override
  public void disintegrate(
      SessionFactoryImplementor sessions, SessionFactoryServiceRegistry services) {}

  /** The data sources that its connections may come from. */
  protected List<DataSource> targets(DataSource source) {
    return List.of(source);
  }

  private static @Nullable DataSource source(ServiceRegistry services) {
    Wrapped provider = services.getService(ConnectionProvider.class);
    if (provider == null) {
      provider = services.getService(MultiTenantConnectionProvider.class);
    }
    return provider != null && provider.isUnwrappableAs(DataSource.class)
        ? provider.unwrap(DataSource.class)
        : null;
  }

  private static void read(
      Metadata metadata, SqlStringGenerationContext names, OrmMappings mappings) {
    for (Table table : metadata.collectTableMappings()) {
      // Only a generator gives its table a first row. This also finds those that others wrap, such
      // as the generator of one part of a composite id.
      if (!table.getInitCommands(names).isEmpty()) {
        mappings.ignoreAsWritten(names.format(table.getQualifiedTableName()));
      }
    }
    for (PersistentClass entity : metadata.getEntityBindings()) {
      Table table = entity.getIdentityTable();
      if (entity.isVersioned()
          && table.isPhysicalTable()
          && entity.getVersion().getSelectables().get(0) instanceof Column column) {
        mappings.addVersion(names.format(table.getQualifiedTableName()), column.getName());
      }
    }
  }
}
