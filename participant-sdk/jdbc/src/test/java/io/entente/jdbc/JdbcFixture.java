package io.entente.jdbc;

import com.zaxxer.hikari.HikariConfig;
import io.entente.sdk.Barrier;
import io.entente.sdk.idempotence.IdempotenceStore;
import io.entente.storetest.internal.StoreFixture;
import java.sql.SQLException;
import java.util.List;

public final class JdbcFixture extends StoreFixture {
  public final BarrierFixture fixture;

  public JdbcFixture(HikariConfig config) throws Exception {
    fixture = new BarrierFixture(config);
  }

  @Override
  public Barrier barrier() {
    return JdbcBarrier.of(fixture.pool);
  }

  @Override
  public IdempotenceStore records() {
    return JdbcIdempotence.of(fixture.pool);
  }

  @Override
  public void write(Object local, String note) throws SQLException {
    BarrierFixture.write(local, note);
  }

  @Override
  public List<String> effects() throws SQLException {
    return fixture.effects();
  }

  @Override
  public void administer(String command) throws SQLException {
    fixture.execute(command);
  }

  @Override
  public void disconnect() {
    fixture.close();
  }

  @Override
  public void close() {
    fixture.close();
  }
}
