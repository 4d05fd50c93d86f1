package io.entente.spring.tests.support;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class CounterEntity {
  @Id public String id;
  public int amount;
}
