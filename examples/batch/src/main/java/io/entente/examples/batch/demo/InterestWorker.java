package io.entente.examples.batch.demo;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.examples.batch.Interest;
import io.entente.examples.batch.InterestSummary;
import io.entente.jdbc.JdbcBarrier;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.KeyRange;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;

/**
 * One worker's process. Arguments: its name, the coordinator, the database, and whether to stop
 * short in the middle of its first part, so that the demo can kill it just there.
 */
public final class InterestWorker {
  private InterestWorker() {}

  public static void main(String[] args) {
    HikariDataSource database = new HikariDataSource();
    database.setJdbcUrl(args[2]);
    Barrier barrier = JdbcBarrier.of(database);
    Entente entente =
        Entente.builder(args[1], "accounts").instance(args[0]).concurrency(2).connect();
    entente.serve(
        Interest.TASK,
        Boolean.parseBoolean(args[3]) ? new HangingInterest() : new Interest(),
        barrier);
    entente.serve(InterestSummary.TASK, new InterestSummary(), barrier);
    System.out.println("ready");
  }

  private static final class HangingInterest extends Interest {
    @Override
    protected int credit(Branch branch, Rate rate, KeyRange accounts) throws SQLException {
      int credited = super.credit(branch, rate, accounts);
      System.out.println(
          "has credited " + credited + " accounts of " + branch.name() + ", and not committed");
      return new CompletableFuture<Integer>().join();
    }
  }
}
