package io.entente.spring.tests.startup;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.OutsideTransaction;
import io.entente.spring.internal.startup.EscapeCheck;
import java.net.URL;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.mockito.Mockito;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Lazy;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestTemplate;

class EscapeCheckTest extends EscapeContexts {
  static Stream<Class<?>> cases() {
    return casesIn(
        SelfCallCases.class,
        HttpClientCases.class,
        ThreadCases.class,
        FutureCases.class,
        DroppedFutureCases.class,
        OutsideCases.class,
        ReachCases.class);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void anEscapeStopsTheStartAndOtherCodeDoesNot(Class<?> bean) {
    check(bean);
  }

  static class Orders extends Service {
    @GlobalTransactional
    public void place() {
      tell();
      new Thread(this::write).start();
    }

    @GlobalTransactional
    public void cancel() {
      tell();
    }

    private void tell() {
      new RestTemplate().delete(URL);
    }
  }

  @Test
  void everyPlaceIsListedOnceWithItsPathItsLineAndItsRemedy() {
    assertThat(findings(with(Orders.class)))
        .satisfiesExactlyInAnyOrder(
            thread ->
                assertThat(thread)
                    .matches("- Orders.place \\(EscapeCheckTest.java:\\d+\\) calls new Thread .*")
                    .contains("Executor bean", "@OutsideTransaction"),
            request ->
                assertThat(request)
                    .matches(
                        "- Orders.cancel -> Orders.tell \\(EscapeCheckTest.java:\\d+\\) calls"
                            + " RestTemplate.delete .*")
                    .contains("injected builder", "@OutsideTransaction"));
  }

  static class SharesHelper extends Service {
    @GlobalTransactional
    public void place() {
      ThreadCases.Background.run(this::write);
    }

    @GlobalTransactional
    public void cancel() {
      ThreadCases.Background.run(() -> sql.update("DELETE FROM t"));
    }
  }

  @Test
  void aLineIsListedForEachTaskThatEscapesThere() {
    assertThat(findings(with(SharesHelper.class)))
        .satisfiesExactlyInAnyOrder(
            first -> assertThat(first).contains("SharesHelper.place -> Background.run"),
            second -> assertThat(second).contains("SharesHelper.cancel -> Background.run"));
  }

  @Test
  void lazyInitializationDoesNotSkipTheCheckNorCreateTheBean() {
    AtomicLong made = new AtomicLong();
    Supplier<Orders> orders =
        () -> {
          made.incrementAndGet();
          return new Orders();
        };
    assertThat(findings(with().withBean(Orders.class, orders, bean -> bean.setLazyInit(true))))
        .hasSize(2);
    assertThat(made).hasValue(0);
  }

  static class Notifier {
    private final RestTemplate own = new RestTemplate();

    public void tell() {
      own.delete(Service.URL);
    }
  }

  static class UsesNotifier {
    @Autowired @Lazy Notifier notifier;

    @GlobalTransactional
    public void run() {
      notifier.tell();
    }
  }

  @Test
  void aLazyBeanIsReadWithoutBeingCreated() {
    AtomicLong made = new AtomicLong();
    Supplier<Notifier> notifier =
        () -> {
          made.incrementAndGet();
          return new Notifier();
        };
    assertThat(
            findings(
                with(UsesNotifier.class)
                    .withBean(Notifier.class, notifier, bean -> bean.setLazyInit(true))))
        .singleElement()
        .asString()
        .contains("UsesNotifier.run -> Notifier.tell");
    assertThat(made).hasValue(0);
  }

  @Test
  void aMockedBeanIsNoFindingAndASpyIs() {
    ApplicationContextRunner application = with(UsesNotifier.class);
    assertThat(findings(application.withBean(Notifier.class, () -> Mockito.mock(Notifier.class))))
        .isEmpty();
    assertThat(findings(application.withBean(Notifier.class, () -> Mockito.spy(new Notifier()))))
        .hasSize(1);
  }

  static class HoldsMocks extends Service {
    private final RestTemplate template = Mockito.mock(RestTemplate.class);
    private final Executor executor = Mockito.mock(Executor.class);

    @GlobalTransactional
    public void run() {
      template.delete(URL);
      executor.execute(this::write);
    }
  }

  @Test
  void aMockedClientOrExecutorIsNoFinding() {
    assertThat(findings(with(HoldsMocks.class))).isEmpty();
  }

  static class Controller extends Service {
    @Autowired Notifier notifier;

    public void safe() {
      write();
    }

    public void unsafe() {
      notifier.tell();
    }

    @OutsideTransaction
    public void declared() {
      notifier.tell();
    }
  }

  @Test
  void aMethodWithoutAnAnnotationIsJudgedOnlyWhenAskedFor() {
    with(Controller.class, Notifier.class)
        .run(
            context -> {
              EscapeCheck check = context.getBean(EscapeCheck.class);
              Function<String, Optional<String>> escapes =
                  name ->
                      check.escapes(Controller.class, ClassUtils.getMethod(Controller.class, name));
              assertThat(escapes.apply("safe")).isEmpty();
              assertThat(escapes.apply("declared")).isEmpty();
              assertThat(
                      IntStream.range(0, 16)
                          .parallel()
                          .mapToObj(i -> escapes.apply("unsafe"))
                          .distinct()
                          .toList())
                  .singleElement()
                  .satisfies(
                      text ->
                          assertThat(text.orElseThrow())
                              .contains("Controller.unsafe -> Notifier.tell"));
              assertThat(escapes.apply("unsafe")).isSameAs(escapes.apply("unsafe"));
            });
  }
}
