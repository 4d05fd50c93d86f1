package io.entente.examples.shop.order;

import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;

@FeignClient(name = "payment", url = "${shop.payment}")
interface PaymentClient {
  @PostMapping("/payments")
  void charge(
      @RequestParam("order") String order,
      @RequestParam("customer") String customer,
      @RequestParam("amount") long amount);
}
