package io.entente.examples.manual.saga;

import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.spring.SagaStep;
import io.entente.spring.Serves;
import java.util.UUID;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;

/** Books a flight and then charges a card. A declined card takes the booking back. */
@SpringBootApplication
public class SagaApplication {
  static final Resource<String, Void> BOOK = Resource.of("flights.book", String.class, Void.class);
  static final Resource<String, Void> PAY = Resource.of("cards.pay", String.class, Void.class);

  @Service
  static class Travel {
    @Autowired JdbcTemplate sql;

    @SagaStep(value = "flights.book", compensate = "unbook")
    public void book(String traveller) {
      sql.update("INSERT INTO seat VALUES (?)", traveller);
    }

    public void unbook(String traveller) {
      sql.update("DELETE FROM seat WHERE traveller = ?", traveller);
    }

    @Serves("cards.pay")
    public void pay(String card) {
      if (card.equals("expired")) {
        throw new Rejected("the card has expired");
      }
    }
  }

  static void bookTrip(Entente entente, String tripId, String traveller, String card) {
    Outcome outcome =
        entente
            .saga("trip-" + tripId)
            .step("flight", BOOK, traveller)
            .pivot("pay", PAY, card)
            .run();
    if (outcome instanceof Outcome.Committed) {
      System.out.println(traveller + " travels");
    } else if (outcome instanceof Outcome.RolledBack rollback) {
      System.out.println(traveller + " stays at home: " + rollback.reason().detail());
    } else {
      System.out.println("Ask again later: " + outcome);
    }
  }

  public static void main(String[] args) {
    try (var context = SpringApplication.run(SagaApplication.class, args)) {
      JdbcTemplate sql = context.getBean(JdbcTemplate.class);
      sql.execute("CREATE TABLE seat (traveller VARCHAR(9) PRIMARY KEY)");

      Entente entente = context.getBean(Entente.class);
      bookTrip(entente, UUID.randomUUID().toString(), "Ann", "good");
      bookTrip(entente, UUID.randomUUID().toString(), "Bob", "expired");
      System.out.println(sql.queryForList("SELECT * FROM seat"));
    }
  }
}
