package io.entente.coordinator.internal.document;

import io.entente.protocol.internal.Json;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** A document's fields, whatever they are, each exactly as it was written. */
public final class RawFields extends LinkedHashMap<String, @Nullable Json> {
  /** Removes some fields, and reads them as a document of their own. */
  public <T> T takeOut(DocumentCodec documents, Class<T> type, String... names) {
    RawFields taken = new RawFields();
    for (String name : names) {
      taken.put(name, remove(name));
    }
    return documents.read(documents.write(taken).bytes(), type);
  }
}
