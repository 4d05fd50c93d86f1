package io.entente.examples.manual.plain;

import io.entente.jdbc.JdbcBarrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.Tcc;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcConnectionPool;

/** Serves a TCC resource and calls it, with the SDK alone. */
public class PlainApplication implements Tcc<Integer, Void> {
  static final Resource<Integer, Void> TAKE = Resource.of("stock.take", Integer.class, Void.class);

  @Override
  public Void reserve(Branch branch, Integer count) throws SQLException {
    if (count < 1 || !move(branch, -count, count)) {
      throw new Rejected("cannot take " + count);
    }
    return null;
  }

  @Override
  public void confirm(Branch branch, Integer count, Void result) throws SQLException {
    move(branch, 0, -count);
  }

  @Override
  public void cancel(Branch branch, Integer count, Void result) throws SQLException {
    move(branch, count, -count);
  }

  private static boolean move(Branch branch, int free, int held) throws SQLException {
    String move = "UPDATE stock SET free = free + ?1, held = held + ?2 WHERE free + ?1 >= 0";
    try (PreparedStatement sql = branch.local(Connection.class).prepareStatement(move)) {
      sql.setInt(1, free);
      sql.setInt(2, held);
      return sql.executeUpdate() == 1;
    }
  }

  public static void main(String[] args) throws SQLException {
    DataSource database = JdbcConnectionPool.create("jdbc:h2:mem:shop", "", "");
    try (Connection connection = database.getConnection();
        Statement sql = connection.createStatement()) {
      sql.execute("CREATE TABLE stock AS SELECT 10 free, 0 held");
    }

    String coordinator = System.getenv().getOrDefault("ENTENTE_SERVERS", "127.0.0.1:7440");
    try (Entente entente = Entente.connect(coordinator, "shop")) {
      entente.serve(TAKE, new PlainApplication(), JdbcBarrier.of(database));
      System.out.println(entente.tcc().branch("mine", TAKE, 3).branch("yours", TAKE, 4).run());
      System.out.println(entente.tcc().branch("more", TAKE, 11).run());
    }
  }
}
