package io.entente.examples.manual.stock;

import io.entente.sdk.Rejected;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Keeps the stock of one book. It has no code for transactions. */
@SpringBootApplication
@RestController
public class StockApplication {
  private final JdbcTemplate sql;

  StockApplication(JdbcTemplate sql) {
    this.sql = sql;
  }

  @PostMapping("/take")
  void take(@RequestParam int count) {
    String take = "UPDATE stock SET books = books - ? WHERE id = 1 AND books >= ?";
    if (count < 1 || sql.update(take, count, count) == 0) {
      throw new Rejected("cannot take " + count + " books");
    }
  }

  @PostMapping("/recount")
  void recount(@RequestParam int books) {
    sql.update("UPDATE stock SET books = ? WHERE id = 1", books);
  }

  @GetMapping("/stock")
  String stock() {
    return sql.queryForObject("SELECT books FROM stock", Integer.class) + " books\n";
  }

  public static void main(String[] args) {
    SpringApplication.run(StockApplication.class, args);
    System.out.println("The stock service is ready.");
  }
}
