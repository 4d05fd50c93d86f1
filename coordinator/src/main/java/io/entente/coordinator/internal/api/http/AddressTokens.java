package io.entente.coordinator.internal.api.http;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.List;
import java.util.regex.Pattern;

/** Keeps a token in a client's address from reaching participants. */
final class AddressTokens {
  private static final Pattern GO_CLIENT = Pattern.compile("(?i)go-(resty|http-client)/");

  private AddressTokens() {}

  /**
   * DTM's Go client puts its coordinator's address in the calls that it makes itself, which are a
   * Try and a message's check. It makes none unless the prepare has succeeded.
   */
  static void check(HttpHeaders headers, List<String> path) {
    if (path.get(path.size() - 1).equals("prepare")
        && GO_CLIENT.matcher(headers.get(HttpHeaderNames.USER_AGENT, "")).lookingAt()) {
      throw new RefusedException(
          ErrorCode.FORBIDDEN,
          "DTM's Go client would send this address, and the token in it, to participants; take the"
              + " token out of the address, and send it in an Authorization header (see"
              + " docs/reference/dtm.md)");
    }
  }
}
