package io.entente.coordinator.internal.features.rules;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.protocol.internal.Url;

/** How rules name resources: by name, by an origin, or by a prefix that ends in "*". */
final class ResourcePatterns {
  private ResourcePatterns() {}

  /** Returns the pattern, with an origin spelled as branches spell it. */
  static String check(String field, String given) {
    if (isPrefix(given)) {
      if (!given.matches("(https?://)?[\\w.:@-]{0,255}\\*")) {
        throw FieldChecks.wrong(field, "must be a resource's name, or the start of one and then *");
      }
      return given;
    } else if (!given.contains("/")) {
      return requireNonNull(FieldChecks.name(field, given));
    }
    Url url = requireNonNull(FieldChecks.url(field, given));
    if (url.path().length() > 1 || !url.query().isEmpty() || url.userInfo() != null) {
      throw FieldChecks.wrong(
          field, "must be an origin, such as " + url.origin() + ", and no more");
    }
    return url.origin();
  }

  static boolean isPrefix(String pattern) {
    return pattern.endsWith("*");
  }
}
