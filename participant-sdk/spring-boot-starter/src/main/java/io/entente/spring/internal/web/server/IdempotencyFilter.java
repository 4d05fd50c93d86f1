package io.entente.spring.internal.web.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.entente.protocol.internal.Text;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.sdk.idempotence.IdempotenceException;
import io.entente.spring.internal.web.TransactionHeaders;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.Principal;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatus;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Runs a request once for each Idempotency-Key of each user, and gives a repeat the stored
 * response.
 */
public final class IdempotencyFilter extends OncePerRequestFilter
    implements Ordered, SmartInitializingSingleton {
  private static final Logger LOG = LoggerFactory.getLogger(IdempotencyFilter.class);
  private static final String KEY = "Idempotency-Key";
  private static final int MAX_KEY = 255;

  private final Supplier<Idempotence> store;
  private final String application;
  private final OpenPaths paths;

  /**
   * This is a stored format, whatever names the application's mapper gives to fields. The body is
   * in Base64. The headers also have the hash of the request's ticket, which is not replayed.
   */
  record Stored(
      @JsonProperty("status") int status,
      @JsonProperty("headers") Map<String, List<String>> headers,
      @JsonProperty("body") String body) {}

  public IdempotencyFilter(Supplier<Idempotence> store, String application, OpenPaths paths) {
    this.store = store;
    this.application = application;
    this.paths = paths;
  }

  @Override
  public void afterSingletonsInstantiated() {
    if (!paths.isEmpty()) {
      requireNonNull(store.get());
    }
  }

  /** After Spring Security, which names the user, and before the request joins a transaction. */
  @Override
  public int getOrder() {
    return 10;
  }

  @Override
  protected boolean shouldNotFilter(HttpServletRequest request) {
    return request.getHeader(KEY) == null
        || TransactionHeaders.onlyReads(request.getMethod())
        || !paths.cover(request);
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest given, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    String key = given.getHeader(KEY).replaceFirst("^\"(.*)\"$", "$1");
    ReadRequest request = new ReadRequest(given);
    HeldResponse held = new HeldResponse(request, response);
    if (key.isEmpty() || key.length() > MAX_KEY) {
      held.refuse(HttpStatus.BAD_REQUEST, "an " + KEY + " has 1 to " + MAX_KEY + " characters");
      return;
    } else if (request.isTooLarge()) {
      held.refuse(
          HttpStatus.valueOf(413),
          "a request with an " + KEY + " has at most " + ReadRequest.MAX_BYTES + " bytes");
      return;
    }
    List<String> ticket = ticketOf(given);
    AtomicBoolean ran = new AtomicBoolean();
    try {
      Stored stored =
          store
              .get()
              .run(
                  scoped(key, request.getUserPrincipal()),
                  request.fingerprint,
                  Stored.class,
                  attempt -> {
                    ran.set(true);
                    return run(held, chain, ticket);
                  });
      if (!ran.get()) {
        // An xid can be used again once it is forgotten, and the first use may have been undone.
        if (ticket.isEmpty()
            || ticket.equals(stored.headers.getOrDefault(TransactionHeaders.TICKET, ticket))) {
          replay(stored, response);
        } else {
          held.refuse(
              HttpStatus.valueOf(422), "this " + KEY + " is in use for another transaction");
        }
        return;
      }
    } catch (RequestFailed e) {
      LOG.debug(
          "the request with key {} has failed: {}", Text.quote(key), Text.printable(e.toString()));
    } catch (IdempotenceException e) {
      if (!ran.get()) {
        refuse(held, e);
        return;
      }
      LOG.warn("the response to key {} is not stored: {}", Text.quote(key), e.getMessage());
    }
    held.release();
  }

  /** This is a stored format. */
  private String scoped(String key, @Nullable Principal user) throws IOException {
    String whole = application + "\n" + key + (user == null ? "" : "\n" + user.getName());
    return "http:" + ReadRequest.hash(new ByteArrayInputStream(whole.getBytes(UTF_8)));
  }

  private static List<String> ticketOf(HttpServletRequest request) throws IOException {
    String ticket = request.getHeader(TransactionHeaders.TICKET);
    return ticket == null
        ? List.of()
        : List.of(ReadRequest.hash(new ByteArrayInputStream(ticket.getBytes(UTF_8))));
  }

  private static Stored run(HeldResponse held, FilterChain chain, List<String> ticket) {
    held.fill(chain);
    String failure = held.failure();
    if (held.wentOn()) {
      return new Stored(
          HttpStatus.INTERNAL_SERVER_ERROR.value(), Map.of(), ""); // The key must not become free.
    } else if (failure != null) {
      // The cause tells whether the request may have committed, and so must keep its key.
      throw new RequestFailed(failure, held.exception());
    }
    Map<String, List<String>> headers = held.ownHeaders();
    List.of("Set-Cookie", "Content-Length", "Date").forEach(headers::remove);
    if (held.getContentType() != null) {
      headers.put("Content-Type", List.of(held.getContentType()));
    }
    if (!ticket.isEmpty()) {
      headers.put(TransactionHeaders.TICKET, ticket);
    }
    return new Stored(
        held.getStatus(),
        headers,
        Base64.getEncoder().encodeToString(held.getContentAsByteArray()));
  }

  private static void replay(Stored stored, HttpServletResponse response) throws IOException {
    response.setStatus(stored.status);
    stored.headers.forEach(
        (name, values) -> {
          if (!name.equals(TransactionHeaders.TICKET)) {
            response.setHeader(name, values.get(0));
            values.stream().skip(1).forEach(value -> response.addHeader(name, value));
          }
        });
    response.setHeader("Idempotent-Replayed", "true");
    response.getOutputStream().write(Base64.getDecoder().decode(stored.body));
  }

  private static void refuse(HeldResponse held, IdempotenceException e) throws IOException {
    switch (e.code()) {
      case MISMATCH ->
          held.refuse(HttpStatus.valueOf(422), "this " + KEY + " is in use for another request");
      case IN_PROGRESS ->
          held.refuse(
              HttpStatus.CONFLICT, "a request with this " + KEY + " is in progress; ask again");
      case NO_RESULT ->
          held.refuse(
              HttpStatus.GONE,
              "the request with this " + KEY + " is done, and its response was too large to keep");
      case ABANDONED -> {
        LOG.error("a request with an {} is refused: {}", KEY, e.getMessage());
        held.refuse(
            HttpStatus.INTERNAL_SERVER_ERROR,
            "an earlier request with this "
                + KEY
                + " did not finish, and may have taken effect; find out, and if it has not, send it"
                + " with a new key");
      }
      default -> {
        LOG.warn("cannot look up an {}", KEY, e);
        held.refuse(
            HttpStatus.SERVICE_UNAVAILABLE, "the " + KEY + " cannot be looked up now; ask again");
      }
    }
  }
}
