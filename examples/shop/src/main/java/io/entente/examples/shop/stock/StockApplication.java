package io.entente.examples.shop.stock;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** Starts the stock service. */
@SpringBootApplication
public class StockApplication {
  public static void main(String[] args) {
    new SpringApplicationBuilder(StockApplication.class)
        .properties("spring.config.name=shop,stock")
        .run(args);
  }
}
