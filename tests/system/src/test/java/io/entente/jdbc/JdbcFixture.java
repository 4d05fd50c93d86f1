package io.entente.jdbc;

import com.zaxxer.hikari.HikariConfig;
import io.entente.sdk.Barrier;
import io.entente.sdk.idempotence.IdempotenceStore;
import io.entente.storetest.StoreFixture;
import java.sql.SQLException;
import java.util.List;

public final class JdbcFixture extends StoreFixture {
  public final BarrierFixture shop;

  public JdbcFixture(HikariConfig config) throws Exception {
    shop = new BarrierFixture(config);
  }

  @Override
  public Barrier barrier() {
    return JdbcBarrier.of(shop.pool);
  }

  @Override
  public IdempotenceStore records() {
    return JdbcIdempotence.of(shop.pool);
  }

  @Override
  public void write(Object local, String note) throws SQLException {
    BarrierFixture.write(local, note);
  }

  @Override
  public List<String> effects() throws SQLException {
    return shop.effects();
  }

  @Override
  public void administer(String command) throws SQLException {
    shop.execute(command);
  }

  @Override
  public void disconnect() {
    shop.close();
  }

  @Override
  public void close() {
    shop.close();
  }
}
