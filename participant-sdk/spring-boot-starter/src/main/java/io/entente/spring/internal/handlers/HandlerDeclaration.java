package io.entente.spring.internal.handlers;

import io.entente.spring.SagaStep;
import io.entente.spring.Serves;
import io.entente.spring.TccBranch;
import io.entente.spring.internal.advice.BeanMethod;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;

/**
 * What an annotation says of a plain method.
 *
 * @param confirm the name of its Confirm, or null if it is no Try
 * @param undo the name of its Cancel or its compensation, or null if it is an action
 */
record HandlerDeclaration(
    String resource,
    @Nullable String confirm,
    @Nullable String undo,
    boolean outsideEffects,
    boolean groupCommit,
    String barrier) {
  static @Nullable HandlerDeclaration at(BeanMethod beanMethod) {
    List<HandlerDeclaration> found = new ArrayList<>();
    TccBranch tcc = beanMethod.find(TccBranch.class);
    if (tcc != null) {
      found.add(
          new HandlerDeclaration(
              tcc.value(),
              tcc.confirm(),
              tcc.cancel(),
              tcc.outsideEffects(),
              tcc.groupCommit(),
              tcc.barrier()));
    }
    SagaStep step = beanMethod.find(SagaStep.class);
    if (step != null) {
      found.add(
          new HandlerDeclaration(
              step.value(),
              null,
              step.compensate(),
              step.outsideEffects(),
              step.groupCommit(),
              step.barrier()));
    }
    Serves action = beanMethod.find(Serves.class);
    if (action != null && beanMethod.find(Bean.class) == null) {
      found.add(
          new HandlerDeclaration(
              action.value(), null, null, false, action.groupCommit(), action.barrier()));
    }
    if (found.isEmpty()) {
      return null;
    } else if (found.size() > 1) {
      throw beanMethod.wrong("has more than one of @TccBranch, @SagaStep and @Serves; keep one");
    }
    beanMethod.requireProxy();
    return found.get(0);
  }
}
