package io.entente.spring.tests.startup;

import io.entente.cache.Cache;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.Idempotent;
import io.entente.spring.Invalidates;
import io.entente.spring.SagaStep;
import io.entente.spring.TccBranch;
import io.entente.spring.tests.startup.EscapeContexts.Service;
import io.entente.spring.tests.startup.EscapeContexts.Starts;
import io.entente.spring.tests.startup.EscapeContexts.Stops;
import jakarta.annotation.PostConstruct;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.mockito.Mockito;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.transaction.annotation.Propagation;

/** Beans that call their own annotated methods. */
final class SelfCallCases {
  private SelfCallCases() {}

  static class Stock extends Service {
    @TccBranch("stock")
    public void hold(String item) {}

    public void confirm(String item) {}

    public void cancel(String item) {}
  }

  static class Required extends Service {
    @GlobalTransactional
    public void required() {}
  }

  @Stops({"Try.order (", "calls hold on this, so its @TccBranch has no effect", "another bean"})
  static class Try extends Stock {
    @GlobalTransactional
    public void order() {
      hold("book");
    }
  }

  @Stops("@TccBranch")
  static class TryInLambda extends Stock {
    public void order(List<String> items) {
      items.forEach(item -> hold(item));
    }
  }

  @Stops("@TccBranch")
  static class TryByReference extends Stock {
    public void order(List<String> items) {
      items.forEach(this::hold);
    }
  }

  @Stops("@TccBranch")
  static class TryInStoredReference extends Stock {
    final Map<String, Consumer<String>> commands = new HashMap<>();

    TryInStoredReference() {
      commands.put("hold", this::hold);
    }
  }

  @Stops("@TccBranch")
  static class TryInReturnedObject extends Stock {
    public Runnable command() {
      return new Runnable() {
        @Override
        public void run() {
          hold("book");
        }
      };
    }
  }

  @Stops({"TryInInnerClass.order -> Line.hold", "@TccBranch"})
  static class TryInInnerClass extends Stock {
    class Line {
      void hold() {
        TryInInnerClass.this.hold("book");
      }
    }

    public void order() {
      new Line().hold();
    }
  }

  @Stops("@TccBranch")
  static class TryBySuper extends Stock {
    public void order() {
      super.hold("book");
    }
  }

  @Stops("@TccBranch")
  static class TryInStaticHelper extends Stock {
    public void order() {
      holdAll(this);
    }

    static void holdAll(Stock stock) {
      stock.hold("book");
    }
  }

  @Stops("@SagaStep")
  static class Step {
    @SagaStep("hotel")
    public void book(String room) {}

    public void compensate(String room) {}

    public void trip() {
      book("single");
    }
  }

  @Stops("@Idempotent")
  static class Once {
    @Idempotent(key = "#id")
    public void pay(String id) {}

    public void payAll(String... ids) {
      for (String id : ids) {
        pay(id);
      }
    }
  }

  @Stops({"FromPlainMethod.plain -> FromPlainMethod.help (", "@GlobalTransactional has no effect"})
  static class FromPlainMethod extends Required {
    @GlobalTransactional
    public void transactional() {
      help();
    }

    public void plain() {
      help();
    }

    private void help() {
      required();
    }
  }

  @Stops("@GlobalTransactional")
  static class FromPrivateListener extends Required {
    @PostConstruct
    private void seed() {
      required();
    }
  }

  @Stops("@GlobalTransactional")
  static class AfterLeavingTheTransaction extends Required {
    @GlobalTransactional
    public void run() throws Exception {
      entente.withoutTransaction(
          () -> {
            required();
            return null;
          });
    }
  }

  @Stops("propagation = REQUIRES_NEW")
  static class NewTransaction {
    @GlobalTransactional
    public void run() {
      audit();
    }

    @GlobalTransactional(propagation = Propagation.REQUIRES_NEW)
    public void audit() {}
  }

  @Starts
  static class Suspends {
    public void plain() {
      tell();
    }

    @GlobalTransactional(propagation = Propagation.NOT_SUPPORTED)
    public void tell() {}
  }

  @Stops(
      value = {"ReachesSuspension.run -> Suspends.plain", "NOT_SUPPORTED"},
      with = Suspends.class)
  static class ReachesSuspension {
    @Autowired Suspends other;

    @GlobalTransactional
    public void run() {
      other.plain();
    }
  }

  abstract static class Template<T> {
    public void handleAll(List<T> items) {
      items.forEach(this::handle);
    }

    public abstract void handle(T item);
  }

  @Stops({"Template.handleAll", "calls handle on this"})
  static class ThroughBridge extends Template<String> {
    @Override
    @GlobalTransactional
    public void handle(String item) {}
  }

  @Starts
  static class AlreadyInside extends Required {
    @GlobalTransactional
    public void run(List<String> items) {
      required();
      items.forEach(item -> help());
      mandatory();
      step();
    }

    private void help() {
      required();
    }

    protected void step() {
      required();
    }

    @GlobalTransactional(propagation = Propagation.MANDATORY)
    public void mandatory() {}

    @GlobalTransactional(propagation = Propagation.SUPPORTS)
    public void supports() {}

    public void plain() {
      supports();
      entente.inTransaction(
          "x",
          tx -> {
            required();
            return null;
          });
    }
  }

  @Starts
  static class SelfInjected extends Stock {
    @Autowired @Lazy SelfInjected self;
    @Autowired ApplicationContext context;
    @Autowired ObjectProvider<SelfInjected> provider;

    @GlobalTransactional
    public void order(List<String> items) {
      self.hold("book");
      items.forEach(self::hold);
      context.getBean(SelfInjected.class).hold("pen");
      provider.getObject().hold("ink");
    }
  }

  @Starts
  static class Overrides extends Stock {
    @Override
    public void hold(String item) {
      super.hold(item.strip());
    }
  }

  abstract static class Handler<T> {
    public abstract void handle(T item);
  }

  @Starts
  public static class HasBridges extends Handler<String> {
    @Override
    @GlobalTransactional(propagation = Propagation.REQUIRES_NEW)
    public void handle(String item) {}
  }

  @Starts
  public static class InheritsThroughBridges extends Stock {}

  @Starts
  @GlobalTransactional
  static class WholeClass {
    WholeClass() {
      name();
    }

    public void run() {
      name();
    }

    public String name() {
      return "whole";
    }

    @Override
    public String toString() {
      return name();
    }
  }

  @Starts
  static class UndoesWithAnotherStep {
    @SagaStep(value = "debit", compensate = "refund")
    public void debit(long amount) {}

    public void refund(long amount) {
      credit(amount);
    }

    @SagaStep(value = "credit", compensate = "takeBack")
    public void credit(long amount) {}

    public void takeBack(long amount) {
      debit(amount);
    }
  }

  @Configuration(proxyBeanMethods = false)
  static class Caches {
    @Bean
    Cache<?> accounts() {
      return Mockito.mock(Cache.class);
    }
  }

  static class Accounts {
    @Invalidates(cache = "accounts", key = "#id")
    public void change(String id) {}
  }

  @Stops(value = "@Invalidates", with = Caches.class)
  static class ForgetsAKey extends Accounts {
    @Invalidates(cache = "accounts", key = "#from")
    public void move(String from, String to) {
      change(from);
      change(to);
    }
  }

  @Starts(with = Caches.class)
  static class NamesBothKeys extends Accounts {
    @Invalidates(cache = "accounts", key = "{#from, #to}")
    public void move(String from, String to) {
      change(from);
      change(to);
    }
  }

  static class Runner {
    @GlobalTransactional
    public void run(Runnable work) {
      work.run();
    }
  }

  @Starts(with = Runner.class)
  static class InsideAnotherBeansTransaction extends Required {
    @Autowired Runner runner;

    public void plain() {
      runner.run(this::required);
    }
  }
}
