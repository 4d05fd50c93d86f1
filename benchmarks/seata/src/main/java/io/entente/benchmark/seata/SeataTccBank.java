package io.entente.benchmark.seata;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.benchmark.load.BankDatabase;
import io.entente.examples.bank.Accounts;
import io.seata.rm.fence.SpringFenceConfig;
import io.seata.rm.tcc.api.BusinessActionContext;
import io.seata.rm.tcc.api.BusinessActionContextParameter;
import io.seata.rm.tcc.api.LocalTCC;
import io.seata.rm.tcc.api.TwoPhaseBusinessAction;
import java.sql.SQLException;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DataSourceUtils;

/** The bank example's statements behind Seata's fence, whose local transaction they join. */
@LocalTCC
public class SeataTccBank implements SeataTransferBranches {
  final LongAdder confirms = new LongAdder();
  private final HikariDataSource database = new HikariDataSource();

  /** The table has only its key. The two indexes that Seata suggests for purging would slow it. */
  void open(BankDatabase bankDatabase) {
    bankDatabase.configure(database);
    new JdbcTemplate(database)
        .execute(
            """
            CREATE TABLE tcc_fence_log (
              xid %s NOT NULL, branch_id BIGINT NOT NULL, action_name VARCHAR(64) NOT NULL,
              status SMALLINT NOT NULL, gmt_create TIMESTAMP(3) NOT NULL, gmt_modified TIMESTAMP(3) NOT NULL,
              PRIMARY KEY (xid, branch_id))
            """
                .formatted(
                    bankDatabase.isMySql() ? "VARBINARY(128)" : "VARCHAR(128) COLLATE \"C\""));
    new SpringFenceConfig(database, new DataSourceTransactionManager(database))
        .afterPropertiesSet();
  }

  @Override
  @TwoPhaseBusinessAction(
      name = "out",
      commitMethod = "confirmOut",
      rollbackMethod = "cancelOut",
      useTCCFence = true)
  public boolean out(
      @Nullable BusinessActionContext context,
      @BusinessActionContextParameter("account") String account,
      @BusinessActionContextParameter("amount") long amount)
      throws SQLException {
    Accounts.settle(DataSourceUtils.getConnection(database), account, -amount, amount, 0);
    return true;
  }

  @Override
  @TwoPhaseBusinessAction(
      name = "in",
      commitMethod = "confirmIn",
      rollbackMethod = "cancelIn",
      useTCCFence = true)
  public boolean in(
      @Nullable BusinessActionContext context,
      @BusinessActionContextParameter("account") String account,
      @BusinessActionContextParameter("amount") long amount)
      throws SQLException {
    Accounts.settle(DataSourceUtils.getConnection(database), account, 0, 0, amount);
    return true;
  }

  public boolean confirmOut(BusinessActionContext context) throws SQLException {
    confirms.increment();
    return settle(context, 0, -1, 0);
  }

  public boolean confirmIn(BusinessActionContext context) throws SQLException {
    confirms.increment();
    return settle(context, 1, 0, -1);
  }

  public boolean cancelOut(BusinessActionContext context) throws SQLException {
    return settle(context, 1, -1, 0);
  }

  public boolean cancelIn(BusinessActionContext context) throws SQLException {
    return settle(context, 0, 0, -1);
  }

  /** Adds the branch's amount to each of the account's sums, with these signs. */
  private boolean settle(BusinessActionContext context, int balance, int held, int incoming)
      throws SQLException {
    long amount = ((Number) context.getActionContext("amount")).longValue();
    Accounts.settle(
        DataSourceUtils.getConnection(database),
        (String) context.getActionContext("account"),
        balance * amount,
        held * amount,
        incoming * amount);
    return true;
  }
}
