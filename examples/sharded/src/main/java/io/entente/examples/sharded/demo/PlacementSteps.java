package io.entente.examples.sharded.demo;

import io.entente.examples.sharded.PlainJdbc;
import io.entente.sharding.ShardingRule;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.shardingsphere.infra.hint.HintManager;

/** Writes a few rows by each kind of rule, and looks in the databases for where they went. */
final class PlacementSteps {
  private final MirroredShop mirrored;

  PlacementSteps(MirroredShop mirrored) {
    this.mirrored = mirrored;
  }

  /** Returns the customers' ids. */
  List<Long> show() throws SQLException {
    long first = mirrored.keys.nextRange(12);
    List<Long> customers = LongStream.range(first, first + 12).boxed().toList();
    mirrored.commit(
        shop -> {
          for (long id : customers) {
            shop.register(id, "c" + id + "@example.com", 100_000);
          }
        });
    found("modulo", "customer", "id = 6", "a.customer_2");
    found("modulo", "customer", "id = 7", "b.customer_3");
    found("hash", "customer_email", "email = 'c6@example.com'", "a.customer_email_2");
    for (int id : List.of(99, 100, 250)) {
      mirrored.commit(
          shop ->
              PlainJdbc.update(
                  shop.tables(), "INSERT INTO product (id, title) VALUES (?, ?)", id, "no. " + id));
    }
    found("range", "product", "id < 100", "a.product_0");
    found("range", "product", "id BETWEEN 100 AND 250", "b.product_1 a.product_2");
    for (String day : List.of("2025-12-31", "2026-06-30", "2026-07-01")) {
      insert("payment (id, paid_on) VALUES (?, ?)", mirrored.keys.next(), LocalDate.parse(day));
    }
    found("date", "payment", "paid_on = '2026-06-30'", "b.payment_1");
    found("date", "payment", "paid_on > '2026-06-30'", "a.payment_2");
    for (String country : List.of("fr", "us", "jp")) {
      insert("depot (id, country) VALUES (?, ?)", mirrored.keys.next(), country);
    }
    found("list", "depot", "country IN ('fr', 'us')", "a.depot_0 b.depot_1");
    found("list", "depot", "country = 'jp'", "a.depot_2");
    insert("voucher (code) VALUES (?), (?)", "AUTUMN", "BONUS");
    found("custom", "voucher", "code = 'AUTUMN'", "b.voucher_1");
    showSeveralKeys();
    showHint();
    return customers;
  }

  /** The customer picks the database, and the day picks the table in it. */
  private void showSeveralKeys() throws SQLException {
    for (long customer : List.of(6L, 7L)) {
      for (String day : List.of("2025-05-05", "2026-05-05")) {
        insert(
            "visit (id, customer_id, seen_on) VALUES (?, ?, ?)",
            mirrored.keys.next(),
            customer,
            LocalDate.parse(day));
      }
    }
    found("database", "visit", "customer_id = 7", "b.visit_1 b.visit_3");
    found("table", "visit", "seen_on >= '2026-01-01'", "a.visit_2 b.visit_3");
    found("both keys", "visit", "customer_id = 6 AND seen_on = '2026-05-05'", "a.visit_2");
  }

  private void showHint() throws SQLException {
    long id = mirrored.keys.next();
    try (HintManager hint = HintManager.getInstance()) {
      hint.addTableShardingValue("audit", 1);
      insert("audit (id) VALUES (?)", id);
    }
    found("hint 1", "audit", "id = " + id, "b.audit_1");
    try (HintManager hint = HintManager.getInstance()) {
      hint.addTableShardingValue("audit", 0);
      mirrored.check(
          PlainJdbc.query(mirrored.sharded.tables(), "SELECT id FROM audit").isEmpty(),
          "hint 0     does not see that row");
    }
  }

  private void insert(String into, Object... values) throws SQLException {
    mirrored.commit(shop -> PlainJdbc.update(shop.tables(), "INSERT INTO " + into, values));
  }

  private void found(String kind, String table, String where, String expected) throws SQLException {
    List<String> places = new ArrayList<>();
    for (ShardingRule.Shard shard : mirrored.sharding.rule().orElseThrow().shards(table)) {
      String query = "SELECT * FROM " + shard.table() + " WHERE " + where;
      if (!PlainJdbc.query(mirrored.databases.named(shard.database()), query).isEmpty()) {
        places.add(shard.database() + "." + shard.table());
      }
    }
    String query = "SELECT * FROM " + table + " WHERE " + where + " ORDER BY 1";
    mirrored.check(
        String.join(" ", places).equals(expected)
            && PlainJdbc.query(mirrored.sharded.tables(), query)
                .equals(PlainJdbc.query(mirrored.copy.tables(), query)),
        "%-10s %-45s in %s".formatted(kind, where, String.join(", ", places)));
  }
}
