package io.entente.coordinator.internal.features.rules;

import static java.util.Collections.singletonList;
import static java.util.Collections.singletonMap;

import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.RawFields;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rules from the journal, which another release may have accepted. Those that this one refuses are
 * left out, since open transactions must go on, and only a running server can take new rules.
 */
public final class StoredRules {
  private final DocumentCodec documents = new DocumentCodec();
  private final Map<String, String> invalid = new LinkedHashMap<>();
  private final RuleBook book;

  /** Takes null if none have been stored. */
  public StoredRules(@Nullable Json content) {
    book = content == null ? RuleBook.EMPTY : read(content);
  }

  public RuleBook book() {
    return book;
  }

  /** What has been left out, such as "rules limits[2]", and why. */
  public Map<String, String> invalid() {
    return Collections.unmodifiableMap(invalid);
  }

  private RuleBook read(Json content) {
    try {
      return RuleBook.read(documents, content);
    } catch (RefusedException whole) {
      return readValidEntries(content);
    }
  }

  private RuleBook readValidEntries(Json content) {
    try {
      RawFields sections = documents.read(content.bytes(), RawFields.class);
      sections.replaceAll((name, section) -> section == null ? null : validPart(name, section));
      return RuleBook.read(documents, documents.write(sections));
    } catch (RefusedException e) {
      invalid.clear();
      invalid.put("rules", e.detail()); // No one entry is at fault.
      return RuleBook.EMPTY;
    }
  }

  private @Nullable Json validPart(String name, Json section) {
    if (name.equals("resources")) {
      RawFields entries = documents.read(section.bytes(), RawFields.class);
      entries
          .entrySet()
          .removeIf(
              each ->
                  !isValid(
                      name + "." + each.getKey(),
                      name,
                      singletonMap(each.getKey(), each.getValue())));
      return documents.write(entries);
    } else if (name.equals("limits") || name.equals("instances")) {
      Json[] entries = documents.read(section.bytes(), Json[].class);
      List<Json> valid = new ArrayList<>();
      for (int i = 0; i < entries.length; i++) {
        if (isValid(name + "[" + i + "]", name, singletonList(entries[i]))) {
          valid.add(entries[i]);
        }
      }
      return documents.write(valid);
    }
    return isValid(name, name, section) ? section : null;
  }

  /** Tries a document that has this one entry, and notes a refusal under the entry's own place. */
  private boolean isValid(String place, String section, Object alone) {
    try {
      RuleBook.read(documents, documents.write(Map.of(section, alone)));
      return true;
    } catch (RefusedException e) {
      invalid.put("rules " + place, e.detail().replace(section + "[0]", place));
      return false;
    }
  }
}
