package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.sdk.Action;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.CallHandler;
import io.entente.sdk.Entente;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.spring.Serves;
import io.entente.spring.tests.support.Contexts;
import io.entente.spring.tests.support.OperatorClient;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

class ServicesTest extends Contexts {
  record Item(String name) {}

  static class Prices {
    @Bean
    @Serves("prices.quote")
    CallHandler<Item, Integer> quote() {
      return item -> item.name().length();
    }
  }

  static class Refusing implements CallHandler<Item, Integer> {
    @Override
    public Integer call(Item item) {
      throw new Rejected("no " + item.name());
    }
  }

  @Serves(value = "guarded", barrier = "other")
  static class BehindABarrier extends Refusing {}

  static class Both extends Refusing implements Action<Item, Integer> {
    @Override
    public Integer run(Branch branch, Item item) {
      return 0;
    }
  }

  private static Integer call(Entente client, String resource) {
    return client.call(Resource.of(resource, Item.class, Integer.class), new Item("book"));
  }

  @Test
  void aServiceBeanNeedsNoDataSourceAndItsInstanceHasANameAndAVersion() {
    application()
        .withPropertyValues("entente.version=v2-beta", "entente.instance=pod-7")
        .withUserConfiguration(Prices.class)
        .withBean("refusing", Refusing.class)
        .run(
            context -> {
              Entente client = context.getBean(Entente.class);
              assertThat(call(client, "prices.quote")).isEqualTo(4);
              assertThatThrownBy(() -> call(client, "test.refusing"))
                  .isInstanceOf(Rejected.class)
                  .hasMessageContaining("no book");
              assertThat(new OperatorClient(coordinator).get("/v1/participants"))
                  .contains("v2-beta", "pod-7");
            });
  }

  @Test
  void aBlankVersionOrInstanceIsNoneAndAWrongOneStopsTheStart() {
    application()
        .withPropertyValues("entente.version=", "entente.instance=")
        .run(context -> assertThat(context).hasNotFailed());
    failsWith(application().withPropertyValues("entente.instance=a b"), "instance");
  }

  @Test
  void aServiceIsNoPartOfTransactions() {
    failsWith(application().withBean(BehindABarrier.class), "passes no barrier");
    failsWith(application().withBean(Both.class), "make it two beans");
  }

  /** The coordinator takes another kind of handler only while no instance has the old one. */
  @Test
  void aClosedClientLeavesNoConnectionOnThisNetty() throws Exception {
    Resource<Item, Integer> turn = Resource.of("turn", Item.class, Integer.class);
    for (int i = 0; i < 200; i++) {
      try (Entente client = Entente.connect(coordinator.address(), "brief")) {
        if (i % 2 == 0) {
          client.serveCalls(turn, item -> 0);
        } else {
          client.serve(turn, (branch, item) -> 0, Barrier.none());
        }
      }
    }
    assertThat(new OperatorClient(coordinator).get("/v1/participants"))
        .contains("turn")
        .doesNotContain("brief");
  }
}
