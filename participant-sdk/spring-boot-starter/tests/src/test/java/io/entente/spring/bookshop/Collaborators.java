package io.entente.spring.bookshop;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.spring.OutsideTransaction;
import io.entente.spring.TccBranch;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URL;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Component;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.context.annotation.RequestScope;
import org.springframework.web.service.annotation.PostExchange;

/** What the checkout calls. */
final class Collaborators {
  private static final Logger LOG = LoggerFactory.getLogger(Collaborators.class);
  private static final String URL = "http://127.0.0.1/never-called";

  private Collaborators() {}

  record Paid(String id) {}

  @FeignClient(name = "loyalty", url = URL)
  interface Loyalty {
    @PostMapping("/points")
    void award(String customer);
  }

  interface Shipping {
    @PostExchange("/parcels")
    void ship();
  }

  interface PaymentMethod {
    boolean accepts(String kind);

    void pay(Purchase purchase);
  }

  abstract static class LoggedPayment implements PaymentMethod {
    @Override
    public void pay(Purchase purchase) {
      long start = System.nanoTime();
      try {
        charge(purchase.customer, purchase.total);
      } finally {
        LOG.info("paid in {} ms", (System.nanoTime() - start) / 1e6);
      }
    }

    protected abstract void charge(String customer, BigDecimal amount);
  }

  @Component
  static class Card extends LoggedPayment {
    private final RestClient client;
    private final RestClient.Builder builder;

    Card(RestClient.Builder builder) {
      this.builder = builder;
      client = builder.baseUrl(URL).build();
    }

    @Override
    public boolean accepts(String kind) {
      return kind.equals("card");
    }

    @Override
    protected void charge(String customer, BigDecimal amount) {
      builder
          .clone()
          .defaultHeader("Customer", customer)
          .build()
          .get()
          .retrieve()
          .toBodilessEntity();
      Retries.run(3, () -> client.post().body(amount).retrieve().toBodilessEntity());
    }
  }

  @Component
  static class Voucher extends LoggedPayment {
    @Autowired Vouchers vouchers;

    @Override
    public boolean accepts(String kind) {
      return kind.equals("voucher");
    }

    @Override
    protected void charge(String customer, BigDecimal amount) {
      vouchers.hold(customer, amount);
    }
  }

  @Component
  static class Vouchers {
    private final HttpClient provider = HttpClient.newHttpClient();

    @TccBranch(value = "vouchers.hold", outsideEffects = true)
    public void hold(String customer, BigDecimal amount) {
      send("hold");
    }

    public void confirm(String customer, BigDecimal amount) {
      send("confirm");
    }

    public void cancel(String customer, BigDecimal amount) {
      send("cancel");
    }

    private void send(String action) {
      provider
          .sendAsync(
              HttpRequest.newBuilder(URI.create(URL + action)).build(),
              HttpResponse.BodyHandlers.discarding())
          .join();
    }
  }

  static final class Retries {
    private Retries() {}

    static <T> T run(int attempts, Supplier<T> work) {
      try {
        return work.get();
      } catch (RuntimeException e) {
        if (attempts == 1) {
          throw e;
        }
        return run(attempts - 1, work);
      }
    }
  }

  static final class Json {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private Json() {}

    static String of(Object value) {
      try {
        return MAPPER.writeValueAsString(value);
      } catch (JsonProcessingException e) {
        throw new IllegalArgumentException(e);
      }
    }
  }

  @Component
  @RequestScope
  static class Visitor {
    private final List<String> seen = new ArrayList<>();

    public void saw(String isbn) {
      seen.add(isbn);
    }
  }

  @Component
  static class History {
    @Autowired JdbcTemplate sql;

    @Async
    public CompletableFuture<Integer> note(String text) {
      return CompletableFuture.completedFuture(sql.update("INSERT INTO history VALUES (?)", text));
    }

    @EventListener
    public void paid(Paid event) {
      sql.update("INSERT INTO history VALUES (?)", Json.of(event));
    }
  }

  @Component
  static class Mail {
    private final RestTemplate provider = new RestTemplate();

    @TransactionalEventListener
    public void paid(Paid event) {
      CompletableFuture.runAsync(() -> provider.postForLocation(URL, event));
    }

    @OutsideTransaction
    public boolean isValid(String address) {
      return Boolean.TRUE.equals(provider.getForObject(URL, Boolean.class, address));
    }
  }
}
