package io.entente.coordinator.internal.features.revisions;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.entente.coordinator.internal.document.ApiSchema;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the versions of the rules and of applications' configuration. Safe for many threads. */
public final class RevisionHistory {
  public static final int MAX_PAGE = 100;
  private static final int PAGE_BYTES = 2 << 20;

  private final ObjectMapper mapper =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();
  private final DurableState store;
  private final Json empty;

  /**
   * One version. Component names, here and below, are the fields of the HTTP API.
   *
   * @param restores for a rollback, the version that it brought back
   */
  public record Version(
      long version,
      Instant at,
      String by,
      String note,
      @Nullable Long restores,
      List<JsonDiff.Change> changes) {}

  /** Versions, newest first. {@code next} is the cursor of the following page. */
  @ApiSchema("Versions")
  public record History(List<Version> versions, @Nullable String next) {}

  public RevisionHistory(DurableState store, Json empty) {
    this.empty = empty;
    this.store = store;
  }

  /** 0 if the subject has none. */
  public long latest(String subject) {
    LatestRevision latest = LatestRevision.find(store, subject);
    return latest == null ? 0 : latest.version();
  }

  /** Version 0 is the empty document that every subject starts from. */
  public Json content(String subject, long version) {
    if (version == 0) {
      return empty;
    }
    return existing(subject, version).content();
  }

  private Revision existing(String subject, long version) {
    Revision found = Revision.find(store, subject, version);
    if (found == null) {
      throw new RefusedException(
          ErrorCode.NOT_FOUND,
          "there is no version " + version + "; the latest is " + latest(subject));
    }
    return found;
  }

  public History history(String subject, long before, int limit) {
    List<Version> versions = new ArrayList<>();
    long version = Math.min(latest(subject), before - 1);
    for (long bytes = 0; version > 0 && versions.size() < limit && bytes < PAGE_BYTES; version--) {
      Revision each = existing(subject, version);
      bytes += each.content().size();
      versions.add(
          new Version(
              version,
              Instant.ofEpochMilli(each.at()),
              each.by(),
              each.note(),
              each.restores(),
              changes(subject, version - 1, each.content())));
    }
    return new History(versions, version > 0 ? Long.toString(version + 1) : null);
  }

  /** What the content changes in a version. It refuses content that it could not show. */
  public List<JsonDiff.Change> changes(String subject, long version, Json content) {
    return JsonDiff.between(tree(content(subject, version)), tree(content));
  }

  /** Refuses content whose changes it could not show. */
  void requireReadable(Json content) {
    tree(content);
  }

  private JsonNode tree(Json content) {
    try {
      return mapper.readTree(content.bytes());
    } catch (IOException | NumberFormatException e) {
      throw RefusedException.invalid("the document has a number that is out of range");
    }
  }
}
