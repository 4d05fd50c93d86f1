package io.entente.examples.shop.order;

import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;

@FeignClient(name = "stock", url = "${shop.stock}")
interface StockClient {
  /** Returns the price. */
  @PostMapping("/stock/take")
  long take(@RequestParam("item") String item, @RequestParam("count") int count);
}
