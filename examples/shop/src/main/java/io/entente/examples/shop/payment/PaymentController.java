package io.entente.examples.shop.payment;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class PaymentController {
  private final Payments payments;

  PaymentController(Payments payments) {
    this.payments = payments;
  }

  @PostMapping("/payments")
  void charge(
      @RequestParam String order, @RequestParam String customer, @RequestParam long amount) {
    payments.charge(order, customer, amount);
  }

  @GetMapping("/summary")
  String summary() {
    return payments.summary();
  }
}
