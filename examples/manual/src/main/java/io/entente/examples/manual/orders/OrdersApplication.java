package io.entente.examples.manual.orders;

import io.entente.sdk.Rejected;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.HttpClientErrorException;

/** Takes orders over HTTP. */
@SpringBootApplication
@RestController
public class OrdersApplication {
  private final Orders orders;

  OrdersApplication(Orders orders) {
    this.orders = orders;
  }

  @PostMapping("/orders")
  String place(@RequestParam long id, @RequestParam int count, @RequestParam String card) {
    orders.place(id, count, card);
    return "order " + id + " is placed\n";
  }

  @PostMapping("/decline")
  void decline() {
    orders.declinePendingCard();
  }

  @GetMapping("/orders")
  String list() {
    return "orders " + orders.ids() + "\n";
  }

  /** The card or the stock service has said no. Other failures get their usual answers. */
  @ExceptionHandler({Rejected.class, HttpClientErrorException.Conflict.class})
  ResponseEntity<String> refused(RuntimeException e) {
    return ResponseEntity.status(HttpStatus.CONFLICT).body(e.getMessage() + "\n");
  }

  public static void main(String[] args) {
    SpringApplication.run(OrdersApplication.class, args);
    System.out.println("The order service is ready.");
  }
}
