package io.entente.spring.internal.web;

import io.entente.protocol.internal.Text;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.sdk.OutcomeUnknownException;
import io.entente.sdk.Rejected;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.Transaction;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Runs a request in the transaction that its header names. If it fails, the coordinator hears so
 * before the caller does, and so a caller that swallows the error cannot commit.
 */
public final class JoinFilter extends OncePerRequestFilter implements Ordered {
  private static final Logger LOG = LoggerFactory.getLogger(JoinFilter.class);

  private final Entente entente;
  private final OpenPaths paths;
  private final AtomicBoolean warned = new AtomicBoolean();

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
    if (request.getHeader(Headers.XID) == null || request.getHeader(Headers.PHASE) != null) {
      return true;
    }
    boolean open = paths.cover(request);
    if (!open && !warned.getAndSet(true)) {
      LOG.warn(
          "{} came with an xid, and runs outside its transaction; if it should join, add it to entente.http.join-paths. This is said once",
          Text.quote(request.getRequestURI()));
    }
    return !open;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    HeldResponse held = new HeldResponse(request, response);
    AtomicBoolean failed = new AtomicBoolean();
    try {
      join(
          request,
          tx -> {
            held.fill(chain);
            String failure = held.failure();
            if (failure != null && !isFruitlessRead(request, held)) {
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
      case NOT_FOUND, DECIDED -> HttpStatus.CONFLICT;
      default -> HttpStatus.SERVICE_UNAVAILABLE;
    };
  }

  private void join(HttpServletRequest request, Transaction.Body<Boolean> body) {
    String name = request.getHeader(Headers.REQUEST);
    if (name == null) {
      entente.join(request.getHeader(Headers.XID), body);
    } else {
      entente.join(request.getHeader(Headers.XID), name, body);
    }
  }

  /** A look-up that finds nothing is an answer, and no failure. */
  private static boolean isFruitlessRead(HttpServletRequest request, HeldResponse held) {
    return Headers.onlyReads(request.getMethod())
        && held.thrown() == null
        && HttpStatusCode.valueOf(held.getStatus()).is4xxClientError();
  }
}
