package io.entente.spring.internal.web.server;

import io.entente.spring.internal.propagation.CurrentTransaction;
import io.entente.spring.internal.startup.EscapeCheck;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Optional;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;

/** Refuses a request that has joined a transaction, if its controller's work would escape that. */
public final class ControllerCheck implements HandlerInterceptor {
  private final EscapeCheck check;
  private final CurrentTransaction current;

  public ControllerCheck(EscapeCheck check, CurrentTransaction current) {
    this.check = check;
    this.current = current;
  }

  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    if (handler instanceof HandlerMethod controller && current.get() != null) {
      Optional<String> escapes = check.escapes(controller.getBeanType(), controller.getMethod());
      if (escapes.isPresent()) {
        throw new IllegalTransactionStateException(escapes.get());
      }
    }
    return true;
  }
}
