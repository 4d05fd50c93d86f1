package io.entente.examples.sharded;

import io.entente.sdk.Entente;
import io.entente.sharding.Sharding;
import io.entente.sharding.ShardingRule;
import java.io.IOException;
import java.net.URI;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;

/** The shop's tables and its SQL, which is the same whether they are sharded or not. */
public record ShardedShop(DataSource tables) {
  public static final Map<String, String> COLUMNS =
      Map.of(
          "customer", "id BIGINT PRIMARY KEY, email VARCHAR(40), balance INT CHECK (balance >= 0)",
          "customer_email", "email VARCHAR(40) PRIMARY KEY, customer_id BIGINT",
          "purchase", "id BIGINT PRIMARY KEY, customer_id BIGINT, product_id INT, amount INT",
          "product", "id INT PRIMARY KEY, title VARCHAR(20)",
          "payment", "id BIGINT PRIMARY KEY, paid_on DATE",
          "depot", "id BIGINT PRIMARY KEY, country VARCHAR(2)",
          "voucher", "code VARCHAR(20) PRIMARY KEY",
          "visit", "id BIGINT PRIMARY KEY, customer_id BIGINT, seen_on DATE",
          "audit", "id BIGINT PRIMARY KEY");

  public static ShardingRule rule(String databases) {
    return ShardingRule.parse(
        Map.of(
            "databases", databases,
            "table.customer", "modulo(id, 4)",
            "table.customer_email", "hash(email, 4)",
            "table.purchase", "modulo(customer_id, 4)",
            "table.product", "range(id, 100, 200)",
            "table.payment", "date(paid_on, 2026-01-01, 2026-07-01)",
            "table.depot", "list(country, de|fr, us)",
            "table.voucher", "custom(code, initial, 2)",
            "table.visit", "modulo(customer_id, 2) and date(seen_on, 2026-01-01)",
            "table.audit", "hint(2)"));
  }

  public static Sharding open(Entente entente, URI http, Map<String, ? extends DataSource> pools)
      throws SQLException, IOException {
    Sharding.Builder builder =
        Sharding.builder(entente, "shop.shards", http).function("initial", code -> code.charAt(0));
    pools.forEach(builder::database);
    return builder.open();
  }

  /** The lookup row may be in another database. Its key keeps an address unique across all. */
  public void register(long id, String email, int balance) throws SQLException {
    PlainJdbc.update(
        tables, "INSERT INTO customer (id, email, balance) VALUES (?, ?, ?)", id, email, balance);
    PlainJdbc.update(
        tables, "INSERT INTO customer_email (email, customer_id) VALUES (?, ?)", email, id);
  }

  /** Asks two shards, however many there are. */
  public Optional<String> findByEmail(String email) throws SQLException {
    List<String> ids =
        PlainJdbc.query(tables, "SELECT customer_id FROM customer_email WHERE email = ?", email);
    return ids.isEmpty()
        ? Optional.empty()
        : PlainJdbc.query(
                tables, "SELECT id, email FROM customer WHERE id = ?", Long.valueOf(ids.get(0)))
            .stream()
            .findFirst();
  }

  /** One customer buys from another. */
  public void buy(long id, long buyer, long seller, int product, int amount) throws SQLException {
    PlainJdbc.update(
        tables,
        "INSERT INTO purchase (id, customer_id, product_id, amount) VALUES (?, ?, ?, ?)",
        id,
        buyer,
        product,
        amount);
    PlainJdbc.update(
        tables, "UPDATE customer SET balance = balance + ? WHERE id = ?", amount, seller);
    PlainJdbc.update(
        tables, "UPDATE customer SET balance = balance - ? WHERE id = ?", amount, buyer);
  }
}
