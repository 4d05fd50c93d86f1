package io.entente.spring.internal.web.client;

import io.entente.protocol.internal.Text;
import io.entente.spring.internal.advice.SetUpException;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.PatternMatchUtils;

/** Tells the application's own services from outsiders, by name and with no DNS lookup. */
public final class TrustedHosts {
  /** A host has no character by which a client could read the URL in another way. */
  private static final String AUTHORITY = "(\\[[\\p{XDigit}:.]+]|[\\w.*-]+)(?::(\\d{1,5}))?";

  private static final Pattern URL =
      Pattern.compile(
          "(?:([a-zA-Z][\\w+.-]*):)?//(?:[^/?#\\\\]*@)?" + AUTHORITY + "(?:[/?#].*)?",
          Pattern.DOTALL);
  private static final Pattern SETTING = Pattern.compile("(?:https?://)?" + AUTHORITY + "/?");

  /** What a resolver reads as an address, such as 134744072 or 0x8080808. */
  private static final Pattern NUMBER = Pattern.compile("\\d+|0x\\p{XDigit}+");

  private static final List<String> LOCAL_SUFFIXES =
      List.of(".localhost", ".local", ".svc", ".internal", ".consul", ".home.arpa");

  private final List<Host> inside;
  private final List<Host> outside;
  private final Predicate<String> discovered;

  /** What a transaction's requests to a host mean. */
  enum Kind {
    /** It gets the headers, and its writes must join. */
    INSIDE,
    /** The user has declared that its work is no part of any transaction. */
    OUTSIDE,
    /** It may be read, and gets no headers. */
    UNKNOWN
  }

  /** A name in lower case, or in a setting a pattern. The port 0 stands for any. */
  private record Host(String name, int port) {
    static Host of(String name, @Nullable String port, int otherwise) {
      return new Host(
          name.toLowerCase(Locale.ROOT).replaceFirst("\\.$", ""),
          port == null ? otherwise : Integer.parseInt(port));
    }

    boolean covers(Host host) {
      return (port == 0 || port == host.port) && PatternMatchUtils.simpleMatch(name, host.name);
    }
  }

  /** Takes the two settings, and what says whether service discovery knows a name. */
  public TrustedHosts(List<String> inside, List<String> outside, Predicate<String> discovered) {
    this.inside = parse("entente.http.inside-hosts", inside);
    this.outside = parse("entente.http.outside-hosts", outside);
    this.discovered = discovered;
  }

  private static List<Host> parse(String setting, List<String> given) {
    List<Host> hosts = new ArrayList<>();
    for (String text : given) {
      Matcher parts = SETTING.matcher(text.strip());
      if (parts.matches()) {
        hosts.add(Host.of(parts.group(1), parts.group(2), 0));
      } else if (!text.isBlank()) {
        throw new SetUpException(
            setting
                + " has "
                + Text.quote(text)
                + "; write a host, such as api.example.com, *.example.com or localhost:9200");
      }
    }
    return hosts;
  }

  /** The host of a URL, with its port if it has one, as the settings take it. */
  static String nameOf(String url) {
    Matcher parts = URL.matcher(url);
    return !parts.matches()
        ? "its host"
        : parts.group(2) + (parts.group(3) == null ? "" : ":" + parts.group(3));
  }

  /** Whether a URL stays on the host that gave it. */
  static boolean isRelative(String url) {
    return !url.matches("(?s)\\s*([a-zA-Z][\\w+.-]*:|[/\\\\]{2}).*");
  }

  Kind kindOf(String url) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      return Kind.UNKNOWN;
    }
    Host host =
        Host.of(
            parts.group(2), parts.group(3), "https".equalsIgnoreCase(parts.group(1)) ? 443 : 80);
    // The more exact entry wins, so that one host can be taken out of a wildcard.
    int in = exactness(inside, host);
    int out = exactness(outside, host);
    if (in > 0 || out > 0) {
      return in > out ? Kind.INSIDE : Kind.OUTSIDE;
    }
    return isPrivate(host.name) || discovered.test(host.name) ? Kind.INSIDE : Kind.UNKNOWN;
  }

  private static int exactness(List<Host> patterns, Host host) {
    return patterns.stream()
        .filter(pattern -> pattern.covers(host))
        .mapToInt(
            pattern -> 1 + 2 * pattern.name.replace("*", "").length() + Math.min(1, pattern.port))
        .max()
        .orElse(0);
  }

  private static boolean isPrivate(String name) {
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(name);
    if (address != null) {
      byte[] bytes = address.getAddress();
      boolean uniqueLocal = bytes.length == 16 && (bytes[0] & 0xfe) == 0xfc;
      boolean shared = bytes.length == 4 && bytes[0] == 100 && (bytes[1] & 0xc0) == 64;
      return address.isLoopbackAddress() || address.isSiteLocalAddress() || uniqueLocal || shared;
    }
    return name.contains(".")
        ? LOCAL_SUFFIXES.stream().anyMatch(name::endsWith)
        : !name.startsWith("[") && !NUMBER.matcher(name).matches();
  }
}
