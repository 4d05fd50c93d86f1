package io.entente.coordinator.internal.api.http;

import io.entente.protocol.internal.Text;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Refuses the requests that a web page could send through the browser of someone who can reach us.
 */
public final class CrossSiteGuard {
  private static final Pattern HOST = Pattern.compile("(\\[[0-9a-f:.]+]|[a-z0-9_.-]+)(:\\d{1,5})?");

  private final boolean loopback;
  private final boolean hasTokens;
  private final Set<String> names;

  /** Takes the names, in lower case, that the server goes by beside its addresses. */
  public CrossSiteGuard(boolean loopback, boolean hasTokens, Set<String> names) {
    this.loopback = loopback;
    this.hasTokens = hasTokens;
    this.names = names;
  }

  void check(HttpHeaders headers) {
    String host = String.join(",", headers.getAll(HttpHeaderNames.HOST)).toLowerCase(Locale.ROOT);
    Matcher form = HOST.matcher(host);
    if (!form.matches() || !isOurs(form.group(1))) {
      throw new Problem.Raised(
          403,
          "foreign-site",
          "Host " + Text.quote(host) + " is not this server's; allow-host adds a name");
    }
    String origin = headers.get(HttpHeaderNames.ORIGIN);
    if (origin != null
        && !origin.equalsIgnoreCase("http://" + host)
        && !origin.equalsIgnoreCase("https://" + host)) {
      throw new Problem.Raised(
          403, "foreign-site", "Origin " + Text.quote(origin) + " is another site");
    }
    // Whatever its address looked like, as through a proxy, this is a coordinator calling a branch.
    if (headers.contains("Entente-Phase")) {
      throw new Problem.Raised(403, "foreign-site", "a branch may not call a coordinator's API");
    }
  }

  /**
   * Another site can point its own name at us, but it can use neither an address nor a bare name.
   */
  private boolean isOurs(String name) {
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(name);
    if (name.equals("localhost") || names.contains(name)) {
      return true;
    } else if (loopback) {
      return address != null && address.isLoopbackAddress();
    }
    return address != null || !name.contains(".") || (hasTokens && names.isEmpty());
  }
}
