package io.entente.spring.internal.web;

import io.entente.protocol.internal.Text;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.Ordered;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Keeps a request with a ticket from being redirected to a host that is not inside. The caller's
 * HTTP client would follow with the same headers, where the starter cannot take them out.
 */
public final class RedirectFilter extends OncePerRequestFilter implements Ordered {
  private static final Logger LOG = LoggerFactory.getLogger(RedirectFilter.class);

  private final Hosts hosts;

  public RedirectFilter(Hosts hosts) {
    this.hosts = hosts;
  }

  /** Before Spring Security, which redirects to identity providers. */
  @Override
  public int getOrder() {
    return Ordered.HIGHEST_PRECEDENCE + 10;
  }

  @Override
  protected boolean shouldNotFilter(HttpServletRequest request) {
    return request.getHeader(Headers.TICKET) == null;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    chain.doFilter(request, new Guarded(request, response));
  }

  private final class Guarded extends HttpServletResponseWrapper {
    private final HttpServletRequest request;

    Guarded(HttpServletRequest request, HttpServletResponse response) {
      super(response);
      this.request = request;
    }

    @Override
    public void sendRedirect(String location) throws IOException {
      if (isRefused(location)) {
        sendError(SC_BAD_GATEWAY);
      } else {
        super.sendRedirect(location);
      }
    }

    @Override
    public void setStatus(int status) {
      super.setStatus(status);
      review();
    }

    @Override
    public void setHeader(String name, String value) {
      super.setHeader(name, value);
      review();
    }

    @Override
    public void addHeader(String name, String value) {
      super.addHeader(name, value);
      review();
    }

    /** The status and the location may be set in either order. */
    private void review() {
      if (Headers.isRedirect(getStatus()) && isRefused(getHeader("Location"))) {
        super.setStatus(SC_BAD_GATEWAY);
      }
    }

    private boolean isRefused(@Nullable String location) {
      if (location == null
          || Hosts.isRelative(location)
          || Hosts.nameOf(location).equalsIgnoreCase(request.getHeader("Host"))
          || hosts.kindOf(location) == Hosts.Kind.INSIDE) {
        return false;
      }
      LOG.error(
          "{} answers 502, since its redirect would take a transaction's ticket to {}; make that call from an @OutsideTransaction method, or add the host to entente.http.inside-hosts",
          Text.quote(request.getRequestURI()),
          Text.quote(Hosts.nameOf(location)));
      return true;
    }
  }
}
