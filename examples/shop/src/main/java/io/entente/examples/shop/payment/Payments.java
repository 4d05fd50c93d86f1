package io.entente.examples.shop.payment;

import io.entente.sdk.Entente;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.spring.TccBranch;
import io.entente.spring.TransactionalOutbox;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;

@Service
class Payments {
  private static final Resource<String, Void> PAID =
      Resource.of("order.paid", String.class, Void.class);

  private final JdbcTemplate sql;
  private final Entente entente;
  private final TransactionalOutbox outbox;

  Payments(JdbcTemplate sql, Entente entente, TransactionalOutbox outbox) {
    this.sql = sql;
    this.entente = entente;
    this.outbox = outbox;
  }

  @TccBranch("payment.charge")
  public void charge(String order, String customer, long amount) {
    if (amount < 0
        || sql.update(
                "UPDATE account SET balance = balance - ?, held = held + ? WHERE id = ? AND balance >= ?",
                amount,
                amount,
                customer,
                amount)
            == 0) {
      throw new Rejected(customer + " cannot pay " + amount);
    }
  }

  /** The message leaves if and only if this update commits. */
  public void confirm(String order, String customer, long amount) {
    sql.update("UPDATE account SET held = held - ? WHERE id = ?", amount, customer);
    outbox.send(entente.message().to("paid", PAID, order));
  }

  public void cancel(String order, String customer, long amount) {
    sql.update(
        "UPDATE account SET balance = balance + ?, held = held - ? WHERE id = ?",
        amount,
        amount,
        customer);
  }

  public String summary() {
    return "balances "
        + sql.queryForList("SELECT balance FROM account ORDER BY id", Long.class)
        + ", "
        + sql.queryForObject("SELECT SUM(held) FROM account", Long.class)
        + " held";
  }
}
