package io.entente.spring.tests;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.sdk.Outcome;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.spring.Serves;
import io.entente.spring.tests.support.CounterEntity;
import io.entente.spring.tests.support.DefaultApplication;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Handlers that share a local transaction of Spring's. */
public class GroupCommitTest extends DefaultApplication {
  private static final Resource<Integer, Integer> COUNT =
      Resource.of("grouped.count", Integer.class, Integer.class);

  @Autowired Counter counter;

  /** Reads by JPA what it has written past JPA, which a session that lived on would not show. */
  public static class Counter {
    private final Set<Object> transactions = ConcurrentHashMap.newKeySet();
    @Autowired JdbcTemplate sql;
    @Autowired DataSource source;
    @PersistenceContext EntityManager entities;

    @Serves(value = "grouped.count", groupCommit = true)
    public int count(int number) {
      sql.update("UPDATE tally SET amount = amount + 1 WHERE id = 'jdbc'");
      transactions.add(requireNonNull(TransactionSynchronizationManager.getResource(source)));
      entities.find(CounterEntity.class, "jpa").amount++;
      if (number == 150) {
        throw new Rejected("no");
      }
      return entities.find(CounterEntity.class, "jdbc").amount;
    }

    public int transactions() {
      return transactions.size();
    }
  }

  @Test
  void eachHandlerOfAGroupHasASessionOfItsOwn() {
    List<CompletableFuture<Outcome>> outcomes =
        IntStream.range(0, 200)
            .mapToObj(i -> entente.saga().pivot("count", COUNT, i).runAsync())
            .toList();
    List<Integer> seen = new ArrayList<>();
    for (CompletableFuture<Outcome> each : outcomes) {
      if (each.join() instanceof Outcome.Committed committed) {
        seen.add(committed.result("count", COUNT));
      }
    }
    assertThat(seen)
        .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, 199).boxed().toList());
    assertThat(store.amounts()).containsExactly(199, 199, 0);
    assertThat(counter.transactions()).isLessThan(200);
  }
}
