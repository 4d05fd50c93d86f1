package io.entente.examples.shop.order;

import feign.FeignException;
import io.entente.sdk.RolledBackException;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
class OrderController {
  private final Orders orders;

  OrderController(Orders orders) {
    this.orders = orders;
  }

  @PostMapping("/orders")
  String place(@RequestBody Order order) {
    orders.place(order);
    return "placed";
  }

  @GetMapping("/summary")
  String summary() {
    return orders.summary();
  }

  /** Another service has said no, and its problem document says why. */
  @ExceptionHandler
  ResponseEntity<String> refused(FeignException.Conflict e) {
    return ResponseEntity.status(HttpStatus.CONFLICT)
        .contentType(MediaType.APPLICATION_PROBLEM_JSON)
        .body(e.contentUTF8());
  }

  @ExceptionHandler(RolledBackException.class)
  ProblemDetail rolledBack() {
    return ProblemDetail.forStatusAndDetail(
        HttpStatus.CONFLICT, "this order cannot be placed; give it a new id");
  }
}
