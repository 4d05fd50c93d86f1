package io.entente.spring.tests;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
class Tally {
  @Id String id;
  int amount;
}
