package io.entente.spring.internal.web.server;

import io.entente.spring.internal.web.TransactionHeaders;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request without the headers by which it has joined. Applications often copy the headers of the
 * request that they serve to those that they send, whichever host those go to.
 */
final class JoinedRequest extends HttpServletRequestWrapper {
  private final List<String> hidden;

  /** Where the xid is enough to join, a controller may do that by hand, and so keeps it. */
  JoinedRequest(HttpServletRequest request, boolean keepsXid) {
    super(request);
    hidden = keepsXid ? List.of(TransactionHeaders.TICKET) : TransactionHeaders.CARRIED;
  }

  private boolean isShown(String name) {
    return hidden.stream().noneMatch(name::equalsIgnoreCase);
  }

  @Override
  public @Nullable String getHeader(String name) {
    return isShown(name) ? super.getHeader(name) : null;
  }

  @Override
  public Enumeration<String> getHeaders(String name) {
    return isShown(name) ? super.getHeaders(name) : Collections.emptyEnumeration();
  }

  @Override
  public Enumeration<String> getHeaderNames() {
    return Collections.enumeration(
        Collections.list(super.getHeaderNames()).stream().filter(this::isShown).toList());
  }
}
