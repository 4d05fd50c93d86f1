package io.entente.examples.shop.order;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cloud.openfeign.EnableFeignClients;

/** Starts the order service. */
@SpringBootApplication
@EnableFeignClients
public class OrderApplication {
  public static void main(String[] args) {
    new SpringApplicationBuilder(OrderApplication.class)
        .properties("spring.config.name=shop,order")
        .run(args);
  }
}
