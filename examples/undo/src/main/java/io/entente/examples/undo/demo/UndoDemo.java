package io.entente.examples.undo.demo;

import io.entente.examples.processes.CoordinatorProcess;
import io.entente.examples.processes.DemoWorkspace;
import io.entente.examples.undo.Shop;
import io.entente.sdk.Entente;
import io.entente.sdk.Rejected;
import io.entente.sdk.RolledBackException;
import io.entente.undo.JdbcUndoLog;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;

/**
 * Orders that commit, that are undone, and that meet on one row; and a row that is changed from
 * outside.
 */
public final class UndoDemo {
  private static final int CONCURRENT_ORDERS = 40;

  private final DataSource orders =
      database(
          "orders", "CREATE TABLE orders (id VARCHAR PRIMARY KEY, customer VARCHAR, books INT)");
  private final DataSource stock =
      database(
          "stock",
          "CREATE TABLE stock (item VARCHAR PRIMARY KEY, free INT) AS VALUES ('book', 100)");
  private final DataSource accounts =
      database(
          "accounts",
          "CREATE TABLE account (id VARCHAR PRIMARY KEY, balance INT) AS VALUES ('C-1', 1000),"
              + " ('C-2', 5)");

  private UndoDemo() throws SQLException {}

  public static void main(String[] args) throws IOException, SQLException {
    if (args.length > 0) {
      System.err.println("demo: undo takes no flags");
      System.exit(2);
    }
    System.exit(new UndoDemo().run(new DemoWorkspace("undo")) ? 0 : 1);
  }

  private boolean run(DemoWorkspace workspace) throws IOException, SQLException {
    boolean holds;
    System.out.println("Starting a coordinator, and databases for orders, stock and accounts.");
    try (CoordinatorProcess coordinator = workspace.coordinator();
        Entente entente =
            Entente.builder(coordinator.address(), "shop")
                .phaseTwoWait(Duration.ofSeconds(1))
                .connect()) {
      Shop shop =
          new Shop(
              entente,
              entente.dataSource("orders.db", JdbcUndoLog.of(orders)),
              entente.dataSource("stock.db", JdbcUndoLog.of(stock)),
              entente.dataSource("accounts.db", JdbcUndoLog.of(accounts)));

      System.out.println("\n1. An order, its books and its payment");
      System.out.println("   " + order(shop, "order-1", "C-1", 2));
      holds = audit(coordinator, "1 order(s), 98 books, balances 980 and 5");

      System.out.println(
          "\n2. The payment fails after the other two have committed locally, and they are undone");
      System.out.println("   " + order(shop, "order-2", "C-2", 3));
      holds &= audit(coordinator, "1 order(s), 98 books, balances 980 and 5");

      System.out.println(
          "\n3. "
              + CONCURRENT_ORDERS
              + " orders at once queue for the one row of stock, and every other one fails");
      long placed =
          IntStream.range(0, CONCURRENT_ORDERS)
              .mapToObj(
                  i ->
                      CompletableFuture.supplyAsync(
                          () -> order(shop, "crowd-" + i, "C-" + (1 + i % 2), 1),
                          task -> new Thread(task).start()))
              .toList()
              .stream()
              .map(CompletableFuture::join)
              .filter(outcome -> outcome.endsWith(" committed"))
              .count();
      // On a busy machine, some also give up waiting for the row. Their callers are told so.
      holds &= placed > 0 && audit(coordinator, afterCrowd(placed, 98 - placed));

      System.out.println(
          "\n"
              + "4. A stocktake overwrites the row before its rollback, which parks rather than"
              + " destroy that");
      holds &= stocktake(shop, coordinator) && audit(coordinator, afterCrowd(placed, 50));
    }
    System.out.println(
        holds
            ? "\nAll three databases agree with what the callers were told."
            : "\nWRONG: the data is not as it should be.");
    workspace.suggest("tx show order-2", "tx show order-3");
    return holds;
  }

  private static String afterCrowd(long placed, long books) {
    return (1 + placed)
        + " order(s), "
        + books
        + " books, balances "
        + (980 - 10 * placed)
        + " and 5";
  }

  private static String order(Shop shop, String id, String customer, int count) {
    try {
      shop.order(id, customer, count);
      return id + " committed";
    } catch (RolledBackException e) {
      return id + " rolled back: " + e.reason();
    }
  }

  private boolean stocktake(Shop shop, CoordinatorProcess coordinator) throws IOException {
    try {
      return shop.entente()
          .inTransaction(
              "order-3",
              tx -> {
                Shop.update(shop.orders(), "INSERT INTO orders VALUES ('order-3', 'C-1', 1)");
                Shop.update(shop.stock(), "UPDATE stock SET free = free - 1");
                Shop.update(stock, "UPDATE stock SET free = 50");
                throw new Rejected("the customer has left");
              });
    } catch (RolledBackException e) {
      String shown = "";
      for (int look = 0; look < 100 && !shown.contains("(parked)"); look++) {
        shown = coordinator.command("tx", "show", "order-3");
      }
      shown
          .lines()
          .dropWhile(line -> !line.startsWith("  Row"))
          .limit(3)
          .forEach(line -> System.out.println(" " + line));
      System.out.println(
          "   An operator keeps it: entente tx keep order-3 sql:2 --note 'counted by hand'");
      coordinator.command("tx", "keep", "order-3", "sql:2", "--note", "counted by hand");
      return shown.contains("(parked)");
    }
  }

  private boolean audit(CoordinatorProcess coordinator, String expected)
      throws IOException, SQLException {
    coordinator.awaitNoneOpen();
    String found =
        read(orders, "SELECT COUNT(*) FROM orders")
            + " order(s), "
            + read(stock, "SELECT free FROM stock")
            + " books, balances "
            + read(
                accounts,
                "SELECT LISTAGG(balance, ' and ') WITHIN GROUP (ORDER BY id) FROM account");
    System.out.println("   " + found);
    return found.equals(expected);
  }

  private static String read(DataSource database, String query) throws SQLException {
    try (Connection connection = database.getConnection();
        Statement sql = connection.createStatement();
        ResultSet row = sql.executeQuery(query)) {
      row.next();
      return row.getString(1);
    }
  }

  private static DataSource database(String name, String contents) throws SQLException {
    JdbcDataSource database = new JdbcDataSource();
    database.setURL("jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1");
    Shop.update(database, contents);
    return database;
  }
}
