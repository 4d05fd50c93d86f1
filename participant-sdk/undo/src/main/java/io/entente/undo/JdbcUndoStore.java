package io.entente.undo;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.UndoLog;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.sdk.internal.undo.Enlistment;
import io.entente.sdk.internal.undo.UndoStore;
import io.entente.undo.internal.image.BranchUndo;
import io.entente.undo.internal.image.ImageCleaner;
import io.entente.undo.internal.image.ImageTable;
import io.entente.undo.internal.jdbc.DataSourceWrapper;
import io.entente.undo.internal.record.local.PoolDeadlockDetector;
import io.entente.undo.internal.record.local.UndoDatabase;
import io.entente.undo.internal.schema.ExemptTables;
import io.entente.undo.internal.schema.OrmMappings;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.schema.TableReader;
import io.entente.undo.internal.schema.UndoDialect;
import io.entente.undo.internal.schema.WritingFunctions;
import io.entente.undo.internal.sql.SqlParser;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Puts the parts together for one database, and settles its branches. */
record JdbcUndoStore(
    DataSource source,
    BarrierStore barrier,
    Set<String> trusted,
    OrmMappings given,
    boolean assumesNoTriggers,
    long lockWaitMs)
    implements UndoLog, UndoStore {
  @Override
  public Opened open(Supplier<@Nullable Enlistment> current) throws SQLException {
    try (Connection connection = source.getConnection()) {
      if (source.isWrapperFor(UndoLog.class) || connection.isWrapperFor(UndoLog.class)) {
        throw new SQLException("the data source leads to one that has an undo log already");
      }
      UndoDialect dialect = UndoDialect.of(connection);
      WritingFunctions writers = new WritingFunctions(dialect, trusted);
      String home = dialect.find(connection, "entente_barrier").name().schema();
      OrmMappings mappings = new OrmMappings();
      mappings.addAll(given);
      UndoDatabase database =
          new UndoDatabase(
              dialect,
              new SqlParser(dialect.syntax()),
              new TableCache(dialect, new TableReader(dialect, writers, home, assumesNoTriggers)),
              writers,
              mappings,
              new ExemptTables(dialect, mappings),
              new ImageTable(connection, dialect),
              new PoolDeadlockDetector(System::nanoTime),
              lockWaitMs,
              current);
      if (!connection.getAutoCommit()) {
        connection.rollback();
      }
      return new InUse(
          DataSourceWrapper.wrap(source, database),
          database,
          barrier,
          new ImageCleaner(source, database.imageTable()));
    }
  }

  private record InUse(
      DataSource dataSource, UndoDatabase database, BarrierStore barrier, ImageCleaner cleaner)
      implements Opened {
    @Override
    public Answer settle(Invocation call) throws Exception {
      if (call.phase() == Phase.CONFIRM) {
        return cleaner.add(new ImageTable.Place(call.began(), call.xid(), call.branch()))
            ? Answer.done(null)
            : Answer.failed("too many images are waiting to be dropped");
      }
      database.demand().begin();
      try {
        return barrier.run(
            call,
            false,
            (local, images) -> {
              database.demand().end();
              return new BranchUndo(
                      (Connection) requireNonNull(local),
                      database.dialect(),
                      database.catalog(),
                      database.imageTable(),
                      call)
                  .run(requireNonNull(images));
            });
      } finally {
        database.demand().end();
      }
    }

    @Override
    public void close() {
      cleaner.close();
    }
  }
}
