package io.entente.coordinator.internal.dispatch.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Url;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * A key that signs calls, so that a participant can tell that they come from the coordinator.
 *
 * @param prefix the URLs that it is for, or null for all
 */
public record SigningKey(@Nullable Url prefix, SecretKeySpec key) {
  private static final String ALGORITHM = "HmacSHA256";
  private static final int MIN_LENGTH = 16;

  /** Reads "KEY" or "PREFIX KEY". A refusal never repeats the text. */
  public static SigningKey parse(String text) {
    String[] words = text.split("\\s+", -1);
    String key = words[words.length - 1];
    if (words.length > 2 || key.length() < MIN_LENGTH || key.contains("://")) {
      throw RefusedException.invalid(
          "write KEY or \"URL-PREFIX KEY\", with a key of at least "
              + MIN_LENGTH
              + " characters and no space");
    }
    return new SigningKey(
        words.length == 1 ? null : Url.parse(words[0]),
        new SecretKeySpec(key.getBytes(UTF_8), ALGORITHM));
  }

  boolean covers(Url url) {
    return prefix == null || url.isUnder(prefix);
  }

  String sign(String head, List<byte[]> body) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      mac.update(head.getBytes(UTF_8));
      body.forEach(mac::update);
      return HexFormat.of().formatHex(mac.doFinal());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public String toString() {
    return "a signing key";
  }
}
