package io.entente.undo;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.Phase;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.UndoLog;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.sdk.internal.undo.Enlistment;
import io.entente.sdk.internal.undo.UndoStore;
import io.entente.undo.internal.image.Shelf;
import io.entente.undo.internal.image.Sweeper;
import io.entente.undo.internal.image.Undo;
import io.entente.undo.internal.jdbc.SourceWrapper;
import io.entente.undo.internal.record.Database;
import io.entente.undo.internal.record.Demand;
import io.entente.undo.internal.schema.Catalog;
import io.entente.undo.internal.schema.Dialect;
import io.entente.undo.internal.schema.Exemptions;
import io.entente.undo.internal.schema.Mappings;
import io.entente.undo.internal.schema.TableReader;
import io.entente.undo.internal.schema.Writers;
import io.entente.undo.internal.sql.Parser;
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
    Mappings given,
    boolean assumesNoTriggers,
    long lockWaitMs)
    implements UndoLog, UndoStore {
  @Override
  public Opened open(Supplier<@Nullable Enlistment> current) throws SQLException {
    try (Connection connection = source.getConnection()) {
      if (source.isWrapperFor(UndoLog.class) || connection.isWrapperFor(UndoLog.class)) {
        throw new SQLException("the data source leads to one that has an undo log already");
      }
      Dialect dialect = Dialect.of(connection);
      Writers writers = new Writers(dialect, trusted);
      String home = dialect.find(connection, "entente_barrier").name().schema();
      Mappings mappings = new Mappings();
      mappings.addAll(given);
      Database database =
          new Database(
              dialect,
              new Parser(dialect.syntax()),
              new Catalog(dialect, new TableReader(dialect, writers, home, assumesNoTriggers)),
              writers,
              mappings,
              new Exemptions(dialect, mappings),
              new Shelf(connection, dialect),
              new Demand(System::nanoTime),
              lockWaitMs,
              current);
      if (!connection.getAutoCommit()) {
        connection.rollback();
      }
      return new InUse(
          SourceWrapper.wrap(source, database),
          database,
          barrier,
          new Sweeper(source, database.shelf()));
    }
  }

  private record InUse(
      DataSource dataSource, Database database, BarrierStore barrier, Sweeper sweeper)
      implements Opened {
    @Override
    public Answer settle(Invocation call) throws Exception {
      if (call.phase() == Phase.CONFIRM) {
        return sweeper.add(new Shelf.Place(call.began(), call.xid(), call.branch()))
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
              return new Undo(
                      (Connection) requireNonNull(local),
                      database.dialect(),
                      database.catalog(),
                      database.shelf(),
                      call)
                  .run(requireNonNull(images));
            });
      } finally {
        database.demand().end();
      }
    }

    @Override
    public void close() {
      sweeper.close();
    }
  }
}
