package io.entente.examples.manual.undo;

import io.entente.spring.GlobalTransactional;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;

/** Writes to two databases with plain SQL. Both writes stay, or neither does. */
@SpringBootApplication
public class UndoApplication {
  @Bean
  @Primary
  DataSource ordersDatabase() {
    return DataSourceBuilder.create().url("jdbc:h2:mem:orders").build();
  }

  @Bean
  DataSource stockDatabase() {
    return DataSourceBuilder.create().url("jdbc:h2:mem:stock").build();
  }

  @Service
  static class Shop {
    private final JdbcTemplate orders;
    private final JdbcTemplate stock;

    Shop(DataSource ordersDatabase, @Qualifier("stockDatabase") DataSource stockDatabase) {
      orders = new JdbcTemplate(ordersDatabase);
      stock = new JdbcTemplate(stockDatabase);
      orders.execute("CREATE TABLE orders (id INT PRIMARY KEY, books INT)");
      stock.execute("CREATE TABLE stock (id INT PRIMARY KEY, books INT CHECK (books >= 0))");
      stock.update("INSERT INTO stock VALUES (1, 10)");
    }

    @GlobalTransactional
    public void order(int id, int books) {
      orders.update("INSERT INTO orders VALUES (?, ?)", id, books);
      stock.update("UPDATE stock SET books = books - ? WHERE id = 1", books);
    }

    public void print() {
      System.out.println("orders: " + orders.queryForList("SELECT * FROM orders"));
      System.out.println("stock: " + stock.queryForList("SELECT * FROM stock"));
    }
  }

  public static void main(String[] args) {
    try (var context = SpringApplication.run(UndoApplication.class, args)) {
      Shop shop = context.getBean(Shop.class);
      shop.order(1, 3);
      try {
        shop.order(2, 99);
      } catch (DataIntegrityViolationException e) {
        System.out.println("Order 2 has rolled back.");
      }
      shop.print();
    }
  }
}
