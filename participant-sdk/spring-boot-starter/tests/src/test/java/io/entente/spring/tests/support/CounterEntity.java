package io.entente.spring.tests.support;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "tally")
public class CounterEntity {
  @Id public String id;
  public int amount;
}
