package io.entente.coordinator.internal.dispatch.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.plan.ForeignProtocol;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hides a call's secrets, since servers like to repeat its address and headers in their errors. */
record CallSecrets(Url url, @Nullable ForeignProtocol foreign) {
  private static final int QUOTED_BYTES = 16 << 10;

  /** Shorter values would match ordinary words, and garble a participant's reason. */
  private static final int MIN_SECRET = 8;

  /** The start of a body, as text. */
  String quote(byte[] body) {
    String words = new String(body, 0, Math.min(body.length, QUOTED_BYTES), UTF_8).strip();
    return words.isEmpty() ? "" : hideIn(words);
  }

  String hideIn(String text) {
    List<String> secrets = new ArrayList<>();
    for (String pair : url.query().split("&", -1)) {
      String value = pair.substring(pair.indexOf('=') + 1);
      secrets.addAll(List.of(value, URLDecoder.decode(value, UTF_8)));
    }
    String user = url.userInfo();
    if (user != null) {
      secrets.addAll(
          List.of(
              user, user.substring(user.indexOf(':') + 1), String.valueOf(url.basicCredentials())));
    }
    if (foreign != null) {
      for (String value : foreign.headers().values()) {
        secrets.addAll(List.of(value, value.substring(value.lastIndexOf(' ') + 1)));
      }
    }
    String clean = url.query().isEmpty() ? text : text.replace("?" + url.query(), "?***");
    for (String secret : secrets) {
      clean = secret.length() < MIN_SECRET ? clean : clean.replace(secret, "***");
    }
    return clean;
  }
}
