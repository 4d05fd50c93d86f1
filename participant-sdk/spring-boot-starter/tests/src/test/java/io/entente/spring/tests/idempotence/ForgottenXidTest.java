package io.entente.spring.tests.idempotence;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.jdbc.JdbcIdempotence;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.spring.tests.support.AnnotatedCalls;
import io.entente.spring.tests.support.Contexts;
import java.io.IOException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** A key outlives its xid. A second coordinator stands for the first after its retention. */
class ForgottenXidTest extends Contexts {
  @Test
  void aResultThatWasUndoneIsNotGivenToANewTransactionOfTheSameXid() {
    DataSource keys = database();
    ApplicationContextRunner application =
        bare.withPropertyValues("spring.application.name=test", "entente.embedded=true")
            .withBean(AnnotatedCalls.class)
            .withBean(Idempotence.class, () -> Idempotence.open(JdbcIdempotence.of(keys)));

    application.run(
        context -> {
          AnnotatedCalls work = context.getBean(AnnotatedCalls.class);
          AnnotatedCalls.Task failing =
              () -> {
                work.once("k", 1, () -> {});
                throw new IOException("on purpose");
              };
          assertThatThrownBy(() -> work.named("1", failing)).hasStackTraceContaining("on purpose");
        });

    application.run(
        context -> {
          AnnotatedCalls work = context.getBean(AnnotatedCalls.class);
          assertThatThrownBy(() -> work.named("1", () -> work.once("k", 1, () -> {})))
              .hasStackTraceContaining("has rolled back");
        });
  }
}
