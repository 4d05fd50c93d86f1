package io.entente.stores;

import com.zaxxer.hikari.HikariConfig;
import io.entente.jdbc.JdbcBarrier;
import io.entente.jdbc.JdbcIdempotence;
import io.entente.jdbc.Shop;
import io.entente.sdk.Barrier;
import io.entente.sdk.idempotence.IdempotenceStore;
import java.sql.SQLException;
import java.util.List;

final class JdbcShelf extends Shelf {
  final Shop shop;

  JdbcShelf(HikariConfig config) throws Exception {
    shop = new Shop(config);
  }

  @Override
  Barrier barrier() {
    return JdbcBarrier.of(shop.pool);
  }

  @Override
  IdempotenceStore records() {
    return JdbcIdempotence.of(shop.pool);
  }

  @Override
  void write(Object local, String note) throws SQLException {
    Shop.write(local, note);
  }

  @Override
  List<String> effects() throws SQLException {
    return shop.effects();
  }

  @Override
  void administer(String command) throws SQLException {
    shop.execute(command);
  }

  @Override
  void disconnect() {
    shop.close();
  }

  @Override
  public void close() {
    shop.close();
  }
}
