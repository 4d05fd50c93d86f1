package io.entente.examples.shop.stock;

import static java.util.Objects.requireNonNull;

import io.entente.sdk.Rejected;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class StockController {
  private final JdbcTemplate sql;

  StockController(JdbcTemplate sql) {
    this.sql = sql;
  }

  /** There is no code to put the items back: the undo log does that. */
  @PostMapping("/stock/take")
  public long take(@RequestParam String item, @RequestParam int count) {
    if (count < 1
        || sql.update(
                "UPDATE stock SET free = free - ? WHERE item = ? AND free >= ?", count, item, count)
            == 0) {
      throw new Rejected("cannot take " + count + " of " + item);
    }
    return count
        * requireNonNull(
            sql.queryForObject("SELECT price FROM stock WHERE item = ?", Long.class, item));
  }

  @GetMapping("/summary")
  public String summary() {
    return sql.queryForObject("SELECT SUM(free) FROM stock", Long.class) + " books";
  }
}
