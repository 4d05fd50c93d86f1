package io.entente.spring.tests.support;

import io.entente.sdk.Branch;
import io.entente.sdk.CallHandler;
import io.entente.sdk.Entente;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.Tcc;
import io.entente.spring.SagaStep;
import io.entente.spring.Serves;
import io.entente.spring.TccBranch;
import io.entente.spring.TransactionalOutbox;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import org.slf4j.MDC;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Component;

/** Handlers of each kind. */
@Component
public class TestHandlers {
  @Autowired CounterStore store;
  @Autowired Entente entente;
  @Autowired TransactionalOutbox outbox;
  @Autowired AnnotatedCalls work;

  public record Ticket(String who, BigDecimal price) {}

  /** Writes first, so that a failure has something to undo. */
  @TccBranch("test.hold")
  public Ticket hold(String who, int count) throws Exception {
    store.add(count);
    if (who.equals("rejected")) {
      throw new Rejected("no");
    } else if (who.equals("broken")) {
      throw new IOException("broken");
    } else if (who.equals("sends")) {
      outbox.send(
          entente
              .message()
              .to("it", Resource.of("test.hear", String.class, Void.class), "too early"));
    } else if (who.equals("begins")) {
      work.required(() -> {});
    }
    return new Ticket(who, new BigDecimal("1.10"));
  }

  public void confirm(Branch branch, String who, int count, Ticket ticket) {
    store.note(
        "confirmed "
            + ticket
            + (branch.xid().equals(MDC.get("xid")) ? "" : " with no xid in the log"));
  }

  public void cancel(String who, int count) {
    store.add(-count);
  }

  @SagaStep("test.book")
  public void book(List<Ticket> tickets) {
    store.note("booked " + tickets.get(0).who());
  }

  public void compensate(List<Ticket> tickets) {
    store.note("unbooked " + tickets.get(0).who());
  }

  @Serves("test.hear")
  public void hear(String text) {
    store.note("heard " + text);
  }

  /** The checker is offered this too, and must pass it by. */
  @Component("echo")
  static class Echo implements CallHandler<String, String> {
    @Override
    public String call(String text) {
      return text;
    }
  }

  @Component("counting")
  static class Counting implements Tcc<Integer, Integer> {
    @Autowired CounterStore store;

    @Override
    public Integer reserve(Branch branch, Integer by) {
      store.add(by);
      return by * 2;
    }

    @Override
    public void confirm(Branch branch, Integer by, Integer result) {
      store.note("counted " + result);
    }

    @Override
    public void cancel(Branch branch, Integer by, Integer result) {
      store.add(-by);
    }
  }
}
