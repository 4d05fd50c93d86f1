package io.entente.benchmark.sweep;

import io.entente.examples.bank.Bank;
import io.entente.sdk.DurableTransaction;
import io.entente.sdk.MessagePlan;
import io.entente.spring.Cached;
import io.entente.spring.DurableTransactional;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.Idempotent;
import io.entente.spring.Invalidates;
import io.entente.spring.SagaStep;
import io.entente.spring.TccBranch;
import io.entente.spring.TransactionalOutbox;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

/** The application that {@link SpringCases} calls. */
@EnableTransactionManagement(proxyTargetClass = true)
class SpringBeans {
  static final String BODY = "spring.body";

  static class Branches {
    @TccBranch("spring.tcc")
    public List<Inputs.Account> reserve(List<Inputs.Account> accounts) {
      return accounts;
    }

    public void confirm(List<Inputs.Account> accounts) {
      // Try has held nothing.
    }

    public void cancel(List<Inputs.Account> accounts) {
      // Try has held nothing.
    }

    @SagaStep("spring.step")
    public int step(Bank.Entry entry) {
      return 1;
    }

    public void compensate(Bank.Entry entry) {
      // The step has written nothing.
    }
  }

  static class Transactions {
    private final Branches branches;
    private final JdbcTemplate sql;

    Transactions(Branches branches, DataSource source) {
      this.branches = branches;
      sql = new JdbcTemplate(source);
    }

    @GlobalTransactional
    public int tcc(int calls, List<Inputs.Account> accounts) {
      return IntStream.range(0, calls).map(i -> branches.reserve(accounts).size()).sum();
    }

    @GlobalTransactional
    public int saga(int steps) {
      return IntStream.range(0, steps).map(i -> branches.step(Inputs.ENTRY)).sum();
    }

    @DurableTransactional(BODY)
    public int body(DurableTransaction tx, int steps) {
      return IntStream.range(0, steps).map(i -> branches.step(Inputs.ENTRY)).sum();
    }

    @GlobalTransactional
    @Transactional
    public int update(int statements) {
      return IntStream.range(0, statements).map(id -> sql.update(Items.UPDATE_ONE, id)).sum();
    }
  }

  static class Services {
    private final TransactionalOutbox outbox;
    private final JdbcTemplate sql;

    Services(TransactionalOutbox outbox, DataSource source) {
      this.outbox = outbox;
      sql = new JdbcTemplate(source);
    }

    @Transactional
    public void send(MessagePlan message) {
      sql.update(Items.UPDATE_ONE, 0);
      outbox.send(message);
    }

    @Idempotent(key = "#p0")
    @Transactional
    public List<Inputs.Account> once(String key, List<Inputs.Account> accounts) {
      return accounts;
    }

    @Cached(cache = "accounts", key = "#p0")
    public List<Inputs.Account> find(String key, List<Inputs.Account> onMiss) {
      return onMiss;
    }

    @Invalidates(cache = "accounts", key = "#p0")
    @Transactional
    public int change(List<String> keys) {
      return sql.update(Items.UPDATE_ONE, 0);
    }
  }
}
