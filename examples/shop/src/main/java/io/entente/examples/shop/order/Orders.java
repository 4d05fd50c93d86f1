package io.entente.examples.shop.order;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.Serves;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;

@Service
class Orders {
  private final JdbcTemplate sql;
  private final StockClient stock;
  private final PaymentClient payments;

  Orders(JdbcTemplate sql, StockClient stock, PaymentClient payments) {
    this.sql = sql;
    this.stock = stock;
    this.payments = payments;
  }

  /** Three databases change, or none does. */
  @GlobalTransactional(
      xid = "'order-' + #order.id",
      timeout = "1m",
      labels = "customer=#order.customer")
  public void place(Order order) {
    sql.update(
        "INSERT INTO orders VALUES (?, ?, ?, ?, 'placed')",
        order.id(),
        order.customer(),
        order.item(),
        order.count());
    long price = stock.take(order.item(), order.count());
    payments.charge(order.id(), order.customer(), price);
  }

  /** The payment service's message. It takes effect once, however often it comes. */
  @Serves("order.paid")
  public void paid(String id) {
    sql.update("UPDATE orders SET status = 'paid' WHERE id = ?", id);
  }

  public String summary() {
    return sql.queryForObject("SELECT COUNT(*) FROM orders", Long.class)
        + " order(s), "
        + sql.queryForObject("SELECT COUNT(*) FROM orders WHERE status = 'paid'", Long.class)
        + " paid";
  }
}
