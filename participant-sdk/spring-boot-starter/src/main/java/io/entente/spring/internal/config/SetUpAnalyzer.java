package io.entente.spring.internal.config;

import io.entente.spring.internal.advice.SetUpException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Prints a bad set-up as its one sentence, in place of a stack trace. */
final class SetUpAnalyzer extends AbstractFailureAnalyzer<SetUpException> {
  @Override
  protected FailureAnalysis analyze(Throwable failure, SetUpException cause) {
    return new FailureAnalysis("Entente: " + cause.getMessage(), null, cause);
  }
}
