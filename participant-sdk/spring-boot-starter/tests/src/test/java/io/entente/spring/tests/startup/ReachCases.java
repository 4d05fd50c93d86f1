package io.entente.spring.tests.startup;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.Idempotent;
import io.entente.spring.OutsideTransaction;
import io.entente.spring.tests.startup.EscapeContexts.Service;
import io.entente.spring.tests.startup.EscapeContexts.Starts;
import io.entente.spring.tests.startup.EscapeContexts.Stops;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.EventListener;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Ways from a transactional method to an escape, and the places where such a way ends. */
final class ReachCases {
  private ReachCases() {}

  static void escape() {
    try {
      DriverManager.getConnection("jdbc:h2:mem:never").close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  interface Channel {
    void send();

    default void sendTwice() {
      send();
      send();
    }
  }

  static class Unsafe implements Channel {
    @Override
    public void send() {
      escape();
    }
  }

  static class Safe implements Channel {
    @Override
    public void send() {}
  }

  @Stops(
      value = {
        "ByInterface.run -> Channel.sendTwice -> Unsafe.send -> ReachCases.escape",
        "use a DataSource bean"
      },
      with = {Safe.class, Unsafe.class})
  static class ByInterface {
    @Autowired
    @Qualifier("Unsafe")
    Channel channel;

    @GlobalTransactional
    public void run() {
      channel.sendTwice();
    }
  }

  @Starts(with = {Safe.class, Unsafe.class})
  static class ByInterfaceToTheOtherBean {
    @Autowired
    @Qualifier("Safe")
    Channel channel;

    @GlobalTransactional
    public void run() {
      channel.sendTwice();
    }
  }

  static class Proxied implements Runnable {
    @Override
    @Idempotent(key = "'one'")
    public void run() {
      escape();
    }
  }

  @Stops(value = "ThroughProxy.run -> Proxied.run", with = Proxied.class)
  static class ThroughProxy {
    @Autowired Runnable task;

    @GlobalTransactional
    public void run() {
      task.run();
    }
  }

  @Stops(
      value = "Unsafe.send",
      with = {Safe.class, Unsafe.class})
  static class ByName {
    @Autowired Map<String, Channel> channels;

    @GlobalTransactional
    public void run(String name) {
      channels.get(name).send();
    }
  }

  @Stops(
      value = "Unsafe.send",
      with = {Safe.class, Unsafe.class})
  static class ToEach {
    @Autowired List<Channel> channels;

    @GlobalTransactional
    public void run() {
      channels.forEach(Channel::send);
    }
  }

  @Stops("ReachCases.escape")
  static class ByLambdaInField {
    private final Channel channel = ReachCases::escape;

    @GlobalTransactional
    public void run() {
      channel.send();
    }
  }

  @Stops("ReachCases.escape")
  static class ByEnumConstant {
    enum Kind {
      LOUD {
        @Override
        void announce() {
          escape();
        }
      };

      abstract void announce();
    }

    @GlobalTransactional
    public void run(Kind kind) {
      kind.announce();
    }
  }

  @Stops("ReachCases.escape")
  static class InCatchInSwitch extends Service {
    @GlobalTransactional
    public void run(String mode, long[] amounts) {
      Channel channel =
          switch (mode) {
            case "quiet" -> new Safe();
            default -> new Unsafe();
          };
      try {
        amounts[0] += amounts[1]++ % 2;
      } catch (RuntimeException e) {
        channel.send();
      }
    }
  }

  record Placed(String order) {}

  record Shipped(String order) {}

  static class Listeners {
    @EventListener
    public void atOnce(Shipped event) {
      escape();
    }

    @TransactionalEventListener
    public void afterwards(Placed event) {
      escape();
    }
  }

  @Stops(value = "ByEvent.run -> Listeners.atOnce", with = Listeners.class)
  static class ByEvent {
    @Autowired ApplicationEventPublisher events;

    @GlobalTransactional
    public void run() {
      events.publishEvent(new Shipped("1"));
    }
  }

  @Stops("beforeCommit")
  static class BeforeCommit {
    @GlobalTransactional
    public void run() {
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
              escape();
            }
          });
    }
  }

  @Stops("afterCompletion")
  static class AfterTheLocalCompletion {
    @GlobalTransactional
    public void run() {
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
              escape();
            }
          });
    }
  }

  @Starts(with = Listeners.class)
  static class AfterTheOutcome {
    @Autowired ApplicationEventPublisher events;

    @GlobalTransactional
    public void run() {
      events.publishEvent(new Placed("1"));
      afterCommit(ReachCases::escape);
    }

    private static void afterCommit(Runnable task) {
      if (!TransactionSynchronizationManager.isSynchronizationActive()) {
        task.run();
        return;
      }
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void afterCommit() {
              task.run();
            }
          });
    }
  }

  @OutsideTransaction
  static class Audit {
    public void note() {
      escape();
    }
  }

  static class Suspending {
    @GlobalTransactional(propagation = Propagation.NOT_SUPPORTED)
    public void run(Runnable task) {
      task.run();
    }
  }

  @Starts(with = {Audit.class, Suspending.class})
  static class Declared extends Service {
    @Autowired Audit audit;
    @Autowired Suspending suspending;

    @GlobalTransactional
    public void run() throws Exception {
      audit.note();
      suspending.run(ReachCases::escape);
      own();
      entente.withoutTransaction(() -> DriverManager.getConnection("jdbc:h2:mem:never"));
    }

    @OutsideTransaction
    private void own() {
      escape();
    }

    public void notTransactional() {
      escape();
    }
  }

  @Starts
  static class Recursive {
    private Runnable again;

    @GlobalTransactional
    public void run() {
      again = again::run;
      again.run();
      retry(() -> {}, 3).run();
    }

    private Runnable retry(Runnable task, int left) {
      return left == 0 ? task : retry(() -> retry(task, left - 1).run(), left - 1);
    }
  }

  /** Its initializer would fail the test's start. */
  static final class NotYetInitialized {
    static final Channel CHANNEL = fail();

    private static Channel fail() {
      throw new AssertionError("the check has initialized a class");
    }
  }

  @Starts
  static class LeavesClassesUninitialized {
    @GlobalTransactional
    public void run() {
      NotYetInitialized.CHANNEL.send();
    }
  }
}
