package io.entente.spring.internal.web.server;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.util.ContentCachingResponseWrapper;

/**
 * A response that the client does not get until a filter has stored, or reported, what it means.
 */
final class HeldResponse extends ContentCachingResponseWrapper {
  /**
   * Where Spring MVC leaves an exception that an {@code @ExceptionHandler} has turned into an
   * answer.
   */
  private static final String HANDLED =
      "org.springframework.web.servlet.DispatcherServlet.EXCEPTION";

  private final HttpServletResponse real;
  private final HttpServletRequest request;
  private final Map<String, List<String>> earlier;
  private boolean sendsError;
  private boolean wentOn;
  private @Nullable String errorMessage;
  private @Nullable Exception thrown;

  HeldResponse(HttpServletRequest request, HttpServletResponse real) {
    super(real);
    this.request = request;
    this.real = real;
    earlier = headers(real);
  }

  /** Runs the rest of the chain to its end in this thread, and keeps what it throws. */
  void fill(FilterChain chain) {
    try {
      chain.doFilter(new Synchronous(request), this);
    } catch (ServletException | IOException | RuntimeException e) {
      thrown = e;
    }
  }

  /** What the chain has thrown, without the servlet's wrapping. */
  @Nullable Throwable thrown() {
    return thrown instanceof ServletException && thrown.getCause() != null
        ? thrown.getCause()
        : thrown;
  }

  /** What the request has failed with, even if a handler has turned that into an answer. */
  @Nullable Throwable exception() {
    return thrown == null && request.getAttribute(HANDLED) instanceof Throwable handled
        ? handled
        : thrown();
  }

  /** Why the request has failed, even if its status hides that, or null if it has not. */
  @Nullable String failure() {
    Throwable cause = exception();
    if (cause == null && getStatus() < 400) {
      return null;
    }
    return request.getMethod()
        + " "
        + request.getRequestURI()
        + (cause == null ? " answered " + getStatus() : " failed: " + cause);
  }

  /** Whether the chain has tried to go on in another thread, where its work may be running. */
  boolean wentOn() {
    return wentOn;
  }

  /** The headers that the chain has set. */
  Map<String, List<String>> ownHeaders() {
    Map<String, List<String>> own = headers(this);
    own.entrySet().removeAll(earlier.entrySet());
    return own;
  }

  private static Map<String, List<String>> headers(HttpServletResponse response) {
    Map<String, List<String>> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    response
        .getHeaderNames()
        .forEach(name -> all.put(name, List.copyOf(response.getHeaders(name))));
    return all;
  }

  /** Ends the request as the chain has. */
  void release() throws IOException, ServletException {
    if (thrown instanceof ServletException e) {
      throw e;
    } else if (thrown instanceof IOException e) {
      throw e;
    } else if (thrown instanceof RuntimeException e) {
      throw e;
    } else if (sendsError) {
      real.sendError(getStatus(), errorMessage);
    } else {
      copyBodyToResponse();
    }
  }

  /** Ends the request with a problem document, in place of whatever the chain has made. */
  void refuse(HttpStatus status, @Nullable String detail) throws IOException {
    real.reset();
    earlier.forEach((name, values) -> values.forEach(value -> real.addHeader(name, value)));
    ProblemResponses.send(real, status, detail);
  }

  @Override
  public void sendError(int status) {
    sendError(status, null);
  }

  @Override
  public void sendError(int status, @Nullable String message) {
    setStatus(status);
    sendsError = true;
    errorMessage = message;
  }

  @Override
  public void sendRedirect(String location) {
    resetBuffer();
    setStatus(SC_FOUND);
    setHeader("Location", location);
  }

  /** Work that went on after the filter would be neither in the transaction nor behind the key. */
  private final class Synchronous extends HttpServletRequestWrapper {
    Synchronous(HttpServletRequest request) {
      super(request);
    }

    @Override
    public AsyncContext startAsync() {
      wentOn = true;
      throw new IllegalStateException(
          "a request that joins a transaction, or has an Idempotency-Key, must end in its thread;"
              + " return the value itself, or have the caller make the request from an"
              + " @OutsideTransaction method");
    }

    @Override
    public AsyncContext startAsync(ServletRequest request, ServletResponse response) {
      return startAsync();
    }
  }
}
