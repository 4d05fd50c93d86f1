package io.entente.spring.internal.web.server;

import static java.util.Objects.requireNonNullElse;

import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.sdk.OutcomeUnknownException;
import io.entente.sdk.Rejected;
import io.entente.sdk.RolledBackException;
import io.entente.spring.internal.web.TransactionHeaders;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Runs a request in the transaction that its headers name: with a ticket on any path, and with a
 * bare xid on the paths that are open for that. If it fails, the coordinator hears so before the
 * caller does, and so a caller that swallows the error cannot commit.
 */
public final class JoinFilter extends OncePerRequestFilter implements Ordered {
  private final Entente entente;
  private final OpenPaths paths;

  public JoinFilter(Entente entente, OpenPaths paths) {
    this.entente = entente;
    this.paths = paths;
  }

  /** After Spring Security, so that a stranger cannot roll a transaction back. */
  @Override
  public int getOrder() {
    return 20;
  }

  @Override
  protected boolean shouldNotFilter(HttpServletRequest request) {
    if (request.getHeader(TransactionHeaders.XID) == null
        || request.getHeader(TransactionHeaders.PHASE) != null) {
      return true;
    }
    return !mayJoin(request) && TransactionHeaders.onlyReads(request.getMethod());
  }

  private boolean mayJoin(HttpServletRequest request) {
    return request.getHeader(TransactionHeaders.TICKET) != null || paths.cover(request);
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    if (!mayJoin(request)) {
      ProblemResponses.send(
          response,
          HttpStatus.FORBIDDEN,
          "this write has an xid and no ticket, and would run outside its transaction; send "
              + TransactionHeaders.TICKET
              + " too, or add the path to entente.http.join-paths");
      return;
    }
    response.setHeader(
        TransactionHeaders.JOINED, request.getMethod() + " " + request.getRequestURI());
    HeldResponse held =
        new HeldResponse(new JoinedRequest(request, paths.cover(request)), response);
    AtomicBoolean failed = new AtomicBoolean();
    try {
      entente.join(
          request.getHeader(TransactionHeaders.XID),
          request.getHeader(TransactionHeaders.REQUEST),
          request.getHeader(TransactionHeaders.TICKET),
          tx -> {
            held.fill(
                (synchronous, unused) -> chain.doFilter(synchronous, new LimitedResponse(held)));
            String failure = failure(request, held);
            if (failure != null) {
              failed.set(true);
              throw new RequestFailed(failure);
            }
            return true;
          });
    } catch (OutcomeUnknownException e) {
      held.refuse(HttpStatus.SERVICE_UNAVAILABLE, e.getMessage());
      return;
    } catch (RolledBackException | EntenteException e) {
      Throwable thrown = held.thrown();
      if (e instanceof EntenteException
          || !failed.get()
          || thrown instanceof Rejected
          || thrown instanceof RolledBackException) {
        held.refuse(statusOf(e), (thrown instanceof Rejected ? thrown : e).getMessage());
        return;
      }
    }
    held.release();
  }

  private static HttpStatus statusOf(RuntimeException refusal) {
    if (!(refusal instanceof EntenteException refused)) {
      return HttpStatus.CONFLICT;
    }
    return switch (refused.code()) {
      case INVALID -> HttpStatus.BAD_REQUEST;
      case FORBIDDEN -> HttpStatus.FORBIDDEN;
      case NOT_FOUND -> HttpStatus.CONFLICT;
      default ->
          requireNonNullElse(ProblemResponses.statusOf(refused), HttpStatus.SERVICE_UNAVAILABLE);
    };
  }

  private static @Nullable String failure(HttpServletRequest request, HeldResponse held) {
    if (!TransactionHeaders.onlyReads(request.getMethod())
        && TransactionHeaders.isRedirect(held.getStatus())) {
      return request.getMethod()
          + " "
          + request.getRequestURI()
          + " answered with a redirect, which does not show that the write was done";
    }
    return isFruitlessRead(request, held) ? null : held.failure();
  }

  /** A look-up that finds nothing is an answer, and no failure. */
  private static boolean isFruitlessRead(HttpServletRequest request, HeldResponse held) {
    return TransactionHeaders.onlyReads(request.getMethod())
        && held.thrown() == null
        && HttpStatusCode.valueOf(held.getStatus()).is4xxClientError();
  }
}
