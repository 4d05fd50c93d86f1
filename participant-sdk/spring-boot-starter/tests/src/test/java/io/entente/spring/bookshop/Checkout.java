package io.entente.spring.bookshop;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.bookshop.Collaborators.History;
import io.entente.spring.bookshop.Collaborators.Json;
import io.entente.spring.bookshop.Collaborators.Loyalty;
import io.entente.spring.bookshop.Collaborators.Mail;
import io.entente.spring.bookshop.Collaborators.Paid;
import io.entente.spring.bookshop.Collaborators.PaymentMethod;
import io.entente.spring.bookshop.Collaborators.Shipping;
import io.entente.spring.bookshop.Collaborators.Visitor;
import io.micrometer.core.instrument.MeterRegistry;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Lazy;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

@Service
class Checkout {
  private static final Logger LOG = LoggerFactory.getLogger(Checkout.class);

  record Line(String isbn, int count, BigDecimal price) {
    BigDecimal total() {
      return price.multiply(BigDecimal.valueOf(count));
    }
  }

  record Basket(String id, String customer, String payment, List<Line> lines) {}

  @Autowired Data.Purchases purchases;
  @Autowired Data.Shelves shelves;
  @Autowired List<PaymentMethod> methods;
  @Autowired Loyalty loyalty;
  @Autowired Shipping shipping;
  @Autowired History history;
  @Autowired Mail mail;
  @Autowired Visitor visitor;
  @Autowired MeterRegistry meters;
  @Autowired TransactionTemplate local;
  @Autowired ApplicationEventPublisher events;
  @Autowired @Lazy Checkout self;

  @Autowired
  @Qualifier("applicationTaskExecutor")
  Executor executor;

  @GlobalTransactional(xid = "'purchase-' + #basket.id")
  @Transactional
  public Purchase buy(Basket basket) {
    if (!mail.isValid(basket.customer())) {
      throw new IllegalArgumentException("no such address: " + basket.customer());
    }
    BigDecimal total =
        basket.lines().parallelStream().map(Line::total).reduce(BigDecimal.ZERO, BigDecimal::add);
    Purchase purchase = purchases.save(new Purchase(basket.id(), basket.customer(), total));
    List<String> isbns = basket.lines().stream().map(Line::isbn).peek(visitor::saw).toList();
    local.executeWithoutResult(status -> shelves.takeAll(isbns));
    pay(basket.id(), basket.payment());
    CompletableFuture.allOf(
            CompletableFuture.runAsync(() -> loyalty.award(basket.customer()), executor),
            CompletableFuture.runAsync(shipping::ship, executor),
            history.note(Json.of(basket)))
        .join();
    CompletableFuture.runAsync(
        () -> {
          meters.counter("purchases", "payment", basket.payment()).increment();
          LOG.info("sold {}", Json.of(basket));
        });
    self.audit(basket.id());
    return purchase;
  }

  @GlobalTransactional
  public void pay(String id, String kind) {
    Purchase purchase = purchases.require(id);
    methods.stream().filter(method -> method.accepts(kind)).findFirst().orElseThrow().pay(purchase);
    purchase.advance();
    events.publishEvent(new Paid(id));
  }

  @GlobalTransactional(propagation = Propagation.REQUIRES_NEW)
  public void audit(String id) {
    history.note("audited " + id).join();
  }

  @GlobalTransactional
  public void forget(String customer) {
    for (Purchase purchase : purchases.findByCustomer(customer)) {
      purchases.archive(purchase.id);
    }
  }
}
