package io.entente.examples.manual.provider;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.TccBranch;
import java.io.IOException;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.stereotype.Service;

/** Authorizes a card at a payment provider, and then captures or releases the money. */
@SpringBootApplication
public class ProviderApplication {
  /** Stands for the provider's own client. It loses its answer for amounts above 100. */
  @Service
  static class Provider {
    void authorize(String key, long amount) throws IOException {
      System.out.println("authorize " + key);
      if (amount > 100) {
        throw new IOException("the provider did not answer");
      }
    }

    void capture(String key) {
      System.out.println("capture " + key);
    }

    void release(String key) {
      System.out.println("release " + key);
    }
  }

  @Service
  static class Payments {
    @Autowired Provider provider;

    @TccBranch(value = "payments.card", outsideEffects = true)
    public void authorize(String paymentId, long amount) throws IOException {
      provider.authorize(paymentId, amount);
    }

    public void confirm(String paymentId, long amount) {
      provider.capture(paymentId);
    }

    public void cancel(String paymentId, long amount) {
      provider.release(paymentId);
    }
  }

  @Service
  static class Checkout {
    @Autowired Payments payments;

    @GlobalTransactional
    public void pay(String paymentId, long amount) throws IOException {
      payments.authorize(paymentId, amount);
    }
  }

  public static void main(String[] args) {
    try (var context = SpringApplication.run(ProviderApplication.class, args)) {
      context.getBean(Checkout.class).pay("payment-1", 40);
      context.getBean(Checkout.class).pay("payment-2", 500);
    } catch (IOException e) {
      System.out.println("Rolled back: " + e.getMessage());
    }
  }
}
