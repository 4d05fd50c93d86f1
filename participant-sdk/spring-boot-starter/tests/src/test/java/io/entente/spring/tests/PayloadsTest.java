package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.entente.sdk.CallHandler;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.Idempotent;
import io.entente.spring.Serves;
import io.entente.spring.TccBranch;
import io.entente.spring.tests.support.Contexts;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Inputs and results arrive as they were sent, on the Jackson that Boot brings. */
class PayloadsTest extends Contexts {
  private static final ZonedDateTime PARIS =
      ZonedDateTime.parse("2024-01-02T03:04:05+01:00[Europe/Paris]");
  private static final Timestamp FINE = Timestamp.from(Instant.ofEpochSecond(1, 123_456_789));

  static class Debit {
    long amount;

    static Debit of(long amount) {
      Debit debit = new Debit();
      debit.amount = amount;
      return debit;
    }
  }

  static final class Refund extends Debit {}

  /** Boot compiles with the parameters' names, which tell these two apart. */
  static final class Transfer {
    private final String from;
    private final String to;

    Transfer(String to, String from) {
      this.from = from;
      this.to = to;
    }
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  sealed interface Payment {}

  @JsonTypeName("card")
  record Card(BigDecimal limit) implements Payment {}

  record Box<T>(Optional<T> value) {}

  static class Bank {
    private final List<Object> seen = new CopyOnWriteArrayList<>();

    public List<Object> seen() {
      return seen;
    }

    @TccBranch("bank.debit")
    public Debit debit(Debit debit) {
      seen.add(debit.amount);
      return Debit.of(debit.amount + 1);
    }

    public void confirm(Debit debit, Debit result) {
      seen.add(result.amount);
    }

    public void cancel(Debit debit) {}

    @TccBranch(value = "bank.book", confirm = "booked", cancel = "unbooked")
    public void book(ZonedDateTime at, Box<Payment> box, double zero, Timestamp t, Transfer move) {}

    public void booked(
        ZonedDateTime at, Box<Payment> box, double zero, Timestamp t, Transfer move) {
      seen.addAll(List.of(at, box, zero, t, move.from + ">" + move.to));
    }

    public void unbooked(
        ZonedDateTime at, Box<Payment> box, double zero, Timestamp t, Transfer move) {}

    @Idempotent(key = "#key")
    public Debit once(String key, Debit request) {
      return Debit.of(7);
    }
  }

  static class Teller {
    @GlobalTransactional
    public void run(Runnable work) {
      work.run();
    }
  }

  private ApplicationContextRunner bank() {
    return withDatabase().withBean(Bank.class).withBean(Teller.class);
  }

  @Test
  void aClassWithoutGettersReachesTheHandlerWhole() {
    bank()
        .run(
            context -> {
              Bank bank = context.getBean(Bank.class);
              context.getBean(Teller.class).run(() -> bank.debit(Debit.of(100)));
              assertThat(bank.seen()).containsExactly(100L, 101L);
            });
  }

  @Test
  void severalParametersKeepTheirZonesTypesAndDigits() {
    Box<Payment> box = new Box<>(Optional.of(new Card(new BigDecimal("1.10"))));
    bank()
        .run(
            context -> {
              Bank bank = context.getBean(Bank.class);
              context
                  .getBean(Teller.class)
                  .run(() -> bank.book(PARIS, box, -0.0, FINE, new Transfer("b", "a")));
              assertThat(bank.seen()).containsExactly(PARIS, box, -0.0, FINE, "a>b");
            });
  }

  @Test
  void aMissingAmountOrASubclassNeverReachesTheHandler() {
    bank()
        .run(
            context -> {
              Bank bank = context.getBean(Bank.class);
              Outcome outcome =
                  context
                      .getBean(Entente.class)
                      .tcc()
                      .branch(
                          "a",
                          Resource.of("bank.debit", Map.class, Map.class),
                          Map.of("amonut", 100))
                      .run();
              assertThat(((Outcome.RolledBack) outcome).reason().detail())
                  .contains("field \"amount\"", "missing");
              assertThatThrownBy(
                      () -> context.getBean(Teller.class).run(() -> bank.debit(new Refund())))
                  .hasMessageContainingAll("Refund", "would arrive as");
              assertThat(bank.seen()).isEmpty();
            });
  }

  @Test
  void anIdempotentResultIsReplayedWholeAndItsRequestCountsWhole() {
    bank()
        .run(
            context -> {
              Bank bank = context.getBean(Bank.class);
              bank.once("k", Debit.of(1));
              assertThat(bank.once("k", Debit.of(1)).amount).isEqualTo(7);
              assertThatThrownBy(() -> bank.once("k", Debit.of(2)))
                  .hasMessageContaining("another request");
            });
  }

  interface Shape {}

  record Drawing(Shape shape) {}

  static class OneParameter {
    @Serves("draw")
    public void draw(Drawing drawing) {}
  }

  static class TwoParameters {
    @Serves("draw")
    public void draw(int count, Drawing drawing) {}
  }

  static class Service implements CallHandler<String, Drawing> {
    @Override
    public Drawing call(String name) {
      return null;
    }
  }

  static class Stored {
    @Idempotent(key = "#key")
    public Drawing draw(String key) {
      return null;
    }
  }

  @Test
  void aTypeThatCannotArriveStopsTheStart() {
    for (Class<?> bean :
        List.of(OneParameter.class, TwoParameters.class, Service.class, Stored.class)) {
      failsWith(
          withDatabase().withBean("drawing", bean),
          "field \"shape\" of " + Drawing.class.getName());
    }
  }
}
