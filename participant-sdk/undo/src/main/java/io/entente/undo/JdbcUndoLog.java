package io.entente.undo;

import static java.util.Objects.requireNonNull;

import io.entente.jdbc.JdbcBarrier;
import io.entente.sdk.DataLoss;
import io.entente.sdk.UndoLog;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.undo.internal.jdbc.DataSourceWrapper;
import io.entente.undo.internal.schema.OrmMappings;
import java.time.Duration;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * Undo logs on H2, PostgreSQL and MariaDB/MySQL. They keep their images in the tables of {@code
 * JdbcBarrier}, and create those if they are missing.
 *
 * <pre>{@code
 * DataSource stock = entente.dataSource("stock.db", JdbcUndoLog.of(pool));
 * }</pre>
 */
public final class JdbcUndoLog {
  private JdbcUndoLog() {}

  /** An undo log with the default options. */
  public static UndoLog of(DataSource dataSource) {
    return builder(dataSource).build();
  }

  /** Like {@link #of}, with options. */
  public static Builder builder(DataSource dataSource) {
    return new Builder(requireNonNull(dataSource, "dataSource"));
  }

  /** The options of an undo log. */
  public static final class Builder {
    private static final Duration MAX_WAIT = Duration.ofMinutes(5);

    private final DataSource source;
    private final Set<String> trusted = new HashSet<>();
    private final OrmMappings mappings = new OrmMappings();
    private boolean assumesNoTriggers;
    private Duration lockWait = Duration.ofSeconds(10);
    private boolean createTables = true;
    private Set<DataLoss> accepted = Set.of();

    private Builder(DataSource source) {
      this.source = source;
    }

    /**
     * How long a statement waits for rows that other transactions have locked. Default: 10 seconds.
     */
    public Builder lockWait(Duration wait) {
      if (wait.compareTo(Duration.ofMillis(1)) < 0 || wait.compareTo(MAX_WAIT) > 0) {
        throw new IllegalArgumentException("lockWait must be between 1 ms and 5 minutes");
      }
      lockWait = wait;
      return this;
    }

    /**
     * Accepts triggers and functions, by their names, although they may write other rows. Those
     * writes are not undone, and a trigger fires again when its row is restored.
     */
    public Builder trusting(String... names) {
      Stream.of(names).forEach(name -> trusted.add(name.toLowerCase(Locale.ROOT)));
      return this;
    }

    /**
     * Lets statements on these tables, named without their schema, run as they are: no lock, no
     * image and no undo. A table from which ids are handed out must not be wound back. Those of
     * Hibernate and the usual others are recognized, and any of your own belongs here.
     */
    public Builder ignoring(String... tables) {
      Stream.of(tables).forEach(mappings::ignore);
      return this;
    }

    /**
     * Names the column of a table that counts for optimistic locking. An undo then raises it, so
     * that a row which was read before the rollback cannot be saved after it. Hibernate's are
     * recognized.
     */
    public Builder versioning(String table, String column) {
      mappings.addVersion(table, requireNonNull(column, "column"));
      return this;
    }

    /**
     * Allows a MySQL or MariaDB account that lacks the TRIGGER privilege, and so cannot see
     * triggers. What a trigger writes in other rows is then neither refused nor undone.
     */
    public Builder assumingNoTriggers() {
      assumesNoTriggers = true;
      return this;
    }

    /** Runs no DDL, as with {@link JdbcBarrier#onExistingTables}. */
    public Builder onExistingTables() {
      createTables = false;
      return this;
    }

    /** Allows a database that may lose its commits in these ways, and is otherwise refused. */
    public Builder accepting(Set<DataLoss> losses) {
      accepted = Set.copyOf(losses);
      return this;
    }

    /** Makes a survey of what an undo log with these options would refuse, and no undo log. */
    public UndoSurvey survey() {
      requireUnwrapped();
      return new UndoSurvey(source, Set.copyOf(trusted), copyOfMappings(), assumesNoTriggers);
    }

    private void requireUnwrapped() {
      if (DataSourceWrapper.isWrapped(source)) {
        throw new IllegalArgumentException("the data source has an undo log already");
      }
    }

    private OrmMappings copyOfMappings() {
      OrmMappings copy = new OrmMappings();
      copy.addAll(mappings);
      return copy;
    }

    /** Makes the undo log, without touching the database. */
    public UndoLog build() {
      requireUnwrapped();
      return new JdbcUndoStore(
          source,
          (BarrierStore)
              (createTables
                  ? JdbcBarrier.of(source, accepted)
                  : JdbcBarrier.onExistingTables(source, accepted)),
          Set.copyOf(trusted),
          copyOfMappings(),
          assumesNoTriggers,
          lockWait.toMillis());
    }
  }
}
