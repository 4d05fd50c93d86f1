package io.entente.benchmark.seata;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.benchmark.load.BankDatabase;
import io.entente.benchmark.load.LoadProcess;
import io.seata.rm.datasource.DataSourceProxy;
import io.seata.tm.api.GlobalTransaction;
import io.seata.tm.api.GlobalTransactionContext;
import java.io.IOException;
import java.util.concurrent.atomic.LongAdder;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Transfers in plain SQL under Seata's AT mode. */
final class SeataAtBank {
  private static final int TIMEOUT_MS = 240_000;

  private static final String POSTGRESQL_LOG =
      """
      CREATE TABLE undo_log (
        id SERIAL, branch_id BIGINT NOT NULL, xid VARCHAR(128) COLLATE "C" NOT NULL, context VARCHAR(128) NOT NULL,
        rollback_info BYTEA NOT NULL, log_status INT NOT NULL, log_created TIMESTAMP(0) NOT NULL,
        log_modified TIMESTAMP(0) NOT NULL, PRIMARY KEY (xid, branch_id))
      """;

  private static final String MYSQL_LOG =
      """
      CREATE TABLE undo_log (
        branch_id BIGINT NOT NULL, xid VARCHAR(128) NOT NULL, context VARCHAR(128) NOT NULL,
        rollback_info LONGBLOB NOT NULL, log_status INT NOT NULL, log_created DATETIME(6) NOT NULL,
        log_modified DATETIME(6) NOT NULL, PRIMARY KEY (xid, branch_id))
      """;

  private SeataAtBank() {}

  static void serve(BankDatabase bankDatabase) throws IOException, InterruptedException {
    HikariDataSource pool = bankDatabase.configure(new HikariDataSource());
    new JdbcTemplate(pool).execute(bankDatabase.isMySql() ? MYSQL_LOG : POSTGRESQL_LOG);
    DataSource database = new DataSourceProxy(pool);
    LongAdder changes = new LongAdder();
    LoadProcess.serve(
        () -> {
          GlobalTransaction transaction = GlobalTransactionContext.createNew();
          transaction.begin(TIMEOUT_MS);
          bankDatabase.transfer(database, changes);
          transaction.commit();
        },
        changes::sum);
  }
}
