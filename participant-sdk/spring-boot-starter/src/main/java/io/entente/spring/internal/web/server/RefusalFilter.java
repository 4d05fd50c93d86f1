package io.entente.spring.internal.web.server;

import io.entente.sdk.EntenteException;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatus;
import org.springframework.web.filter.OncePerRequestFilter;

/** Gives a fitting status to a refusal of the coordinator's that no exception handler has taken. */
public final class RefusalFilter extends OncePerRequestFilter implements Ordered {
  /** Inside the filters that go by the status. */
  @Override
  public int getOrder() {
    return 30;
  }

  @Override
  protected boolean shouldNotFilterAsyncDispatch() {
    return false;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    try {
      chain.doFilter(request, response);
    } catch (ServletException e) {
      if (!(e.getCause() instanceof EntenteException refused) || response.isCommitted()) {
        throw e;
      }
      HttpStatus status = ProblemResponses.statusOf(refused);
      if (status == null) {
        throw e;
      }
      response.resetBuffer();
      if (status != HttpStatus.CONFLICT) {
        response.setHeader("Retry-After", "1");
      }
      // The message has the xid and the names of rules, and the caller may be anyone.
      ProblemResponses.send(
          response,
          status,
          status == HttpStatus.CONFLICT
              ? "this transaction has committed already"
              : "the transaction was refused: " + refused.code());
    }
  }
}
