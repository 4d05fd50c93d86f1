package io.entente.benchmark.peers;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.workflow.Workflow;
import io.entente.benchmark.load.BankDatabase;
import io.entente.benchmark.load.LoadProcess;
import io.entente.benchmark.load.Transfer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.atomic.LongAdder;

/**
 * DBOS's application, which is all of it but PostgreSQL. Its arguments are the JDBC URL, and those
 * of a bank if it has one.
 */
public final class DbosApplication {
  private static final int CONNECTIONS = 32;

  /** DBOS records the calls that go through its proxy of this. */
  public interface Transfers {
    long transfer(Transfer transfer) throws SQLException;
  }

  /**
   * The steps are always in sequence. DBOS runs work in parallel as child workflows, which write
   * more rows than steps do.
   */
  public static final class NoOpTransfers implements Transfers {
    private final LongAdder steps = new LongAdder();
    private final DBOS dbos;

    private NoOpTransfers(DBOS dbos) {
      this.dbos = dbos;
    }

    @Override
    @Workflow
    public long transfer(Transfer transfer) {
      return dbos.runStep(() -> step(transfer), "out") + dbos.runStep(() -> step(transfer), "in");
    }

    private Long step(Transfer transfer) {
      steps.increment();
      return transfer.amount();
    }
  }

  /** The bank's four steps, in sequence for the same reason. */
  public static final class BankTransfers implements Transfers {
    private final DBOS dbos;
    private final BankSteps bank;

    private BankTransfers(DBOS dbos, BankSteps bank) {
      this.dbos = dbos;
      this.bank = bank;
    }

    @Override
    @Workflow
    public long transfer(Transfer transfer) throws SQLException {
      String id = requireNonNull(DBOS.workflowId());
      dbos.runStep(() -> bank.tryOut(id, transfer), "tryOut");
      dbos.runStep(() -> bank.tryIn(id, transfer), "tryIn");
      return dbos.runStep(() -> bank.confirmOut(id, transfer), "confirmOut")
          + dbos.runStep(() -> bank.confirmIn(id, transfer), "confirmIn");
    }
  }

  private DbosApplication() {}

  public static void main(String[] args) throws IOException, SQLException, InterruptedException {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(args[0]);
    pool.setMaximumPoolSize(CONNECTIONS);
    // A plan that is cached while the tables are still small would scan them ever after.
    pool.setConnectionInitSql("SET enable_seqscan = off");
    DBOS dbos = new DBOS(DBOSConfig.defaults("bench").withDataSource(pool));
    BankDatabase database = BankDatabase.from(args, 1);
    if (database == null) {
      NoOpTransfers workflows = new NoOpTransfers(dbos);
      serve(dbos, workflows, workflows.steps, BankDatabase.ACCOUNTS);
    } else {
      BankSteps bank = new BankSteps(database);
      serve(dbos, new BankTransfers(dbos, bank), bank.confirms, database.payees());
    }
  }

  private static void serve(DBOS dbos, Transfers workflows, LongAdder effects, int payees)
      throws IOException, InterruptedException {
    Transfers proxy = dbos.registerProxy(Transfers.class, workflows);
    dbos.launch();
    LoadProcess.serve(
        () -> {
          Transfer transfer = Transfer.random(payees);
          transfer.requireResult(proxy.transfer(transfer));
        },
        effects::sum);
  }
}
