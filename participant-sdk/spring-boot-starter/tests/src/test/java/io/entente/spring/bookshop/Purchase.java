package io.entente.spring.bookshop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.math.BigDecimal;

@Entity
class Purchase {
  enum Status {
    NEW {
      @Override
      Status next() {
        return PAID;
      }
    },
    PAID;

    Status next() {
      throw new IllegalStateException("nothing follows " + this);
    }
  }

  @Id String id;
  String customer;
  BigDecimal total;
  Status status = Status.NEW;

  protected Purchase() {}

  Purchase(String id, String customer, BigDecimal total) {
    this.id = id;
    this.customer = customer;
    this.total = total;
  }

  void advance() {
    status = status.next();
  }
}
