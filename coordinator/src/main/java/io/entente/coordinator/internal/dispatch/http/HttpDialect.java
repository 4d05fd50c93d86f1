package io.entente.coordinator.internal.dispatch.http;

import io.entente.coordinator.internal.dispatch.UrlCaller;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.message.Answer;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** How a participant is called, and how its answer is read. */
public interface HttpDialect {
  /**
   * What to send, beside the headers that every call has.
   *
   * @param query added to the URL's own, or empty
   * @param body its parts, which may be those that the transaction holds; null for a GET
   */
  record Outgoing(String query, @Nullable List<byte[]> body) {}

  /**
   * What came back.
   *
   * @param body null if it was past the limit on a result
   * @param quotation gives the words, which only an error needs
   */
  record Incoming(
      int status,
      boolean isJson,
      @Nullable Json body,
      long retryAfterMs,
      Url url,
      Supplier<String> quotation) {
    /** The start of the body, without the call's secrets. */
    public String words() {
      return quotation.get();
    }

    /** The URL, the status and those words, for an error. */
    public String summary() {
      String words = words();
      return url + " answered " + status + (words.isEmpty() ? "" : ": " + words);
    }
  }

  Outgoing request(UrlCaller.Attempt attempt);

  Answer read(Incoming response, UrlCaller.Attempt attempt);
}
