package io.entente.protocol.internal;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Stops at a document whose values would fill the heap once they are objects. A few megabytes of
 * short strings or empty maps take fifty times as much. The values inside a {@link Json} stay
 * bytes, and do not count.
 */
public final class BoundedParser extends JsonParserDelegate {
  private static final int VALUE_BYTES = 60;
  private static final int MAP_OR_ENTRY_BYTES = 200;

  private long left = Math.max(32 << 20, Runtime.getRuntime().maxMemory() / 8);

  public BoundedParser(JsonParser parser) {
    super(parser);
  }

  @Override
  public @Nullable JsonToken nextToken() throws IOException {
    JsonToken token = delegate.nextToken();
    if (token != null && !token.isStructEnd()) {
      left -= token.isScalarValue() ? VALUE_BYTES : MAP_OR_ENTRY_BYTES;
    }
    if (left < 0) {
      throw new StreamConstraintsException(
          "it has more values than an eighth of the heap can hold");
    }
    return token;
  }
}
