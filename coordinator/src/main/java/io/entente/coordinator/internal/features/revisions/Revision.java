package io.entente.coordinator.internal.features.revisions;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import org.jspecify.annotations.Nullable;

/**
 * One version of a document that operators keep, counted from 1. It is kept for ever.
 *
 * @param restores the version whose content a rollback has brought back
 */
@Fact.Tag(5)
public record Revision(
    String subject,
    long version,
    long at,
    String by,
    String note,
    @Nullable Long restores,
    Json content)
    implements Fact {

  /** Null if there is no such version. */
  public static @Nullable Revision find(DurableState state, String subject, long version) {
    return state.fact(place(subject, version), Revision.class);
  }

  /** Null if the subject has none. */
  public static @Nullable Revision latest(DurableState state, String subject) {
    LatestRevision head = LatestRevision.find(state, subject);
    return head == null ? null : requireNonNull(find(state, subject, head.version()));
  }

  private static String place(String subject, long version) {
    return "revision/" + subject + "/" + version;
  }

  @Override
  public String place() {
    return place(subject, version);
  }

  @Override
  public long payloadBytes() {
    return content.size();
  }

  @Override
  public String logLine() {
    return subject + " is at version " + version + ", by " + Text.printable(by);
  }
}
