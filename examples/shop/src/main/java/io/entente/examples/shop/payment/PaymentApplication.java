package io.entente.examples.shop.payment;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** Starts the payment service. */
@SpringBootApplication
public class PaymentApplication {
  public static void main(String[] args) {
    new SpringApplicationBuilder(PaymentApplication.class)
        .properties("spring.config.name=shop,payment")
        .run(args);
  }
}
