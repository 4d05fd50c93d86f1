package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.sdk.Entente;
import io.entente.spring.TccBranch;
import io.entente.spring.tests.support.AnnotatedCalls;
import io.entente.spring.tests.support.DefaultApplication;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** Code that waits for a commit, under default settings. */
public class ListenersTest extends DefaultApplication {
  @Autowired Listeners listeners;
  @Autowired RestClient.Builder rest;

  record Placed() {}

  @RestController
  public static class Listeners {
    private final List<String> heard = new CopyOnWriteArrayList<>();
    @Autowired ApplicationContext context;
    @Autowired Entente entente;

    public List<String> heard() {
      return heard;
    }

    public void publish() {
      context.publishEvent(new Placed());
    }

    @Transactional
    @PostMapping("/publish")
    public void publishLocally() {
      publish();
    }

    @TccBranch("test.publish")
    public void publishInTry() {
      publish();
    }

    public void confirm() {}

    public void cancel() {}

    @Transactional
    public void register() {
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void afterCommit() {
              committed(new Placed());
            }

            @Override
            public void afterCompletion(int status) {
              if (status == STATUS_ROLLED_BACK) {
                rolledBack(new Placed());
              }
            }
          });
    }

    @TransactionalEventListener
    public void committed(Placed event) {
      heard.add(
          entente.currentTransaction().isEmpty() ? "committed" : "committed, and still inside");
    }

    @TransactionalEventListener(phase = TransactionPhase.AFTER_ROLLBACK)
    public void rolledBack(Placed event) {
      heard.add("rolled back");
    }
  }

  @BeforeEach
  void forget() {
    listeners.heard().clear();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "local transaction",
        "no local transaction",
        "synchronization",
        "joined service",
        "Try"
      })
  void itHearsTheGlobalOutcome(String from) throws Exception {
    AnnotatedCalls.Task publish =
        () -> {
          switch (from) {
            case "local transaction" -> listeners.publishLocally();
            case "no local transaction" -> listeners.publish();
            case "synchronization" -> listeners.register();
            case "Try" -> listeners.publishInTry();
            default -> rest.build().post().uri(self + "/publish").retrieve().toBodilessEntity();
          }
          assertThat(listeners.heard()).isEmpty();
        };

    failAfter(publish);
    eventually().until(() -> !listeners.heard().isEmpty());
    assertThat(listeners.heard()).containsExactly("rolled back");

    forget();
    work.required(publish);
    eventually().until(() -> !listeners.heard().isEmpty());
    assertThat(listeners.heard()).containsExactly("committed");
  }

  @Test
  void outsideAGlobalTransactionItHearsTheLocalOne() {
    listeners.publish();
    assertThat(listeners.heard()).isEmpty();
    failAfter(() -> work.outside(listeners::publishLocally));
    assertThat(listeners.heard()).containsExactly("committed");
  }
}
