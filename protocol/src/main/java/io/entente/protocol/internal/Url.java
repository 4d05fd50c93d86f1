package io.entente.protocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A participant's address. Its user information and its query may be secrets, so only {@link
 * #whole} gives them. Two are equal if they are spelled alike.
 */
public final class Url {
  private static final int MAX_LENGTH = 2048;
  private static final String HIDDEN = "***";

  /** Whatever a server might resolve to another path than the one that was allowed. */
  private static final Pattern ESCAPE =
      Pattern.compile("(?i)(^|/|%2f|%5c)(\\.|%2e|%252e){1,2}($|/|;|%2f|%5c|%3b)");

  private static final Pattern AUTHORITY =
      Pattern.compile("(?:([^@]*)@)?(\\w[\\w.-]*|\\[[0-9a-fA-F:.]+])(?::([1-9]\\d{0,4}))?");

  private final String text;
  private final String origin;
  private final String path;

  private Url(String text, String origin, String path) {
    this.text = text;
    this.origin = origin;
    this.path = path;
  }

  /** Reads an http or https URL. A refusal never repeats the text. */
  @JsonCreator
  public static Url parse(String text) {
    URI uri;
    try {
      String given = Text.wellFormed(bounded(text).strip());
      uri = new URI(given);
      // The escaped form is what is stored, and it has to pass here again when that is read.
      String escaped = uri.toASCIIString();
      uri = escaped.equals(given) ? uri : new URI(bounded(escaped));
    } catch (URISyntaxException e) {
      throw RefusedException.invalid("it is not a URL: " + e.getReason());
    }
    String scheme = String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT);
    // Not URI.getHost, which has no answer for a name such as order_service.
    Matcher authority = AUTHORITY.matcher(requireNonNullElse(uri.getRawAuthority(), ""));
    if (!scheme.equals("http") && !scheme.equals("https")) {
      throw RefusedException.invalid("the URL must start with http:// or https://");
    } else if (!authority.matches()
        || (authority.group(3) != null && Integer.parseInt(authority.group(3)) > 65_535)) {
      throw RefusedException.invalid("the URL has no valid host and port");
    } else if (uri.getRawFragment() != null || escapes(uri.getRawPath())) {
      throw RefusedException.invalid(
          "the URL may have no fragment, and no \".\" or \"..\" segment");
    }
    int port =
        authority.group(3) == null ? usualPort(scheme) : Integer.parseInt(authority.group(3));
    return new Url(
        uri.toString(),
        scheme
            + "://"
            + authority.group(2).toLowerCase(Locale.ROOT)
            + (port == usualPort(scheme) ? "" : ":" + port),
        uri.getRawPath().isEmpty() ? "/" : uri.getRawPath());
  }

  private static boolean escapes(String path) {
    return (path.contains(".") || path.contains("%")) && ESCAPE.matcher(path).find();
  }

  private static String bounded(String text) {
    if (text.length() > MAX_LENGTH) {
      throw RefusedException.invalid(
          "the URL is longer than " + MAX_LENGTH + " characters, counting its % escapes");
    }
    return text;
  }

  private static int usualPort(String scheme) {
    return scheme.equals("https") ? 443 : 80;
  }

  @JsonValue
  public String whole() {
    return text;
  }

  /** The scheme, the host and any unusual port, in lower case. */
  public String origin() {
    return origin;
  }

  public String scheme() {
    return origin.substring(0, origin.indexOf(':'));
  }

  /** A name or a literal address, without brackets. */
  public String host() {
    String host =
        origin.substring(origin.indexOf('/') + 2, portAt() < 0 ? origin.length() : portAt());
    return host.startsWith("[") ? host.substring(1, host.length() - 1) : host;
  }

  public int port() {
    return portAt() < 0 ? usualPort(scheme()) : Integer.parseInt(origin.substring(portAt() + 1));
  }

  private int portAt() {
    int colon = origin.lastIndexOf(':');
    return colon > Math.max(origin.indexOf('/'), origin.indexOf(']')) ? colon : -1;
  }

  public String path() {
    return path;
  }

  /** The query as it is sent, or empty. */
  public String query() {
    int mark = text.indexOf('?');
    return mark < 0 ? "" : text.substring(mark + 1);
  }

  /** {@code user:password}, decoded, or null. */
  public @Nullable String userInfo() {
    if (text.indexOf('@') < 0) {
      return null;
    }
    Matcher authority = AUTHORITY.matcher(URI.create(text).getRawAuthority());
    return authority.matches() && authority.group(1) != null
        ? URLDecoder.decode(authority.group(1).replace("+", "%2B"), UTF_8)
        : null;
  }

  /** Its user information as HTTP's Basic scheme sends it, or null. */
  public @Nullable String basicCredentials() {
    String user = userInfo();
    return user == null
        ? null
        : Base64.getEncoder()
            .encodeToString((user.contains(":") ? user : user + ":").getBytes(UTF_8));
  }

  /** Whether it has the prefix's scheme, host and port, and starts with its whole path segments. */
  public boolean isUnder(Url prefix) {
    return origin.equals(prefix.origin)
        && (path + "/").startsWith(prefix.path.endsWith("/") ? prefix.path : prefix.path + "/");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Url url && text.equals(url.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  /** The address without its secrets. */
  @Override
  public String toString() {
    return origin + path + (query().isEmpty() ? "" : "?" + HIDDEN);
  }
}
