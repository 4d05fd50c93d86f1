package io.entente.examples.sharded.demo;

import io.entente.sdk.RolledBackException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** What the shop shows on two databases. */
final class TwoDatabaseSteps {
  private TwoDatabaseSteps() {}

  /** Returns the customers' ids. */
  static List<Long> run(MirroredShop mirrored) throws SQLException {
    System.out.println("\n1. Where each kind of rule puts a row; keys come from a sequence");
    List<Long> customers = new PlacementSteps(mirrored).show();

    System.out.println("\n2. Writes across databases are atomic");
    long first = mirrored.keys.nextRange(20);
    mirrored.commit(
        shop -> {
          for (int i = 0; i < 20; i++) {
            int product = List.of(99, 100, 250).get(i % 3);
            shop.buy(first + i, customers.get(i % 11), customers.get(11), product, 1 + i % 7);
          }
        });
    long unaffordable = mirrored.keys.next();
    mirrored.check(
        rollsBack(
            mirrored,
            shop -> shop.buy(unaffordable, customers.get(0), customers.get(1), 99, 999_999)),
        "a buyer cannot pay after the seller has been paid, and both are undone");
    long second = mirrored.keys.next();
    mirrored.check(
        rollsBack(mirrored, shop -> shop.register(second, "c6@example.com", 0)),
        "the lookup table has an address already, and the second customer with it is undone");
    Optional<String> found = mirrored.sharded.findByEmail("c6@example.com");
    mirrored.check(
        found.equals(Optional.of("6 c6@example.com")),
        "the lookup table leads to customer " + found.orElse("nobody"));
    mirrored.audit();

    System.out.println("\n3. Queries across shards, beside an unsharded copy");
    QueryComparison.compare(mirrored);
    return customers;
  }

  private static boolean rollsBack(MirroredShop mirrored, MirroredShop.Change change)
      throws SQLException {
    try {
      mirrored.commit(change);
      return false;
    } catch (RolledBackException e) {
      return e.getCause() instanceof SQLException sql
          && String.valueOf(sql.getSQLState()).startsWith("23");
    }
  }
}
