package io.entente.coordinator.internal.features.revisions;

import io.entente.coordinator.internal.transaction.engine.EngineOutput;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Fact;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The versions of operators' documents. Memory holds only those that are not on disk yet. */
public final class Revisions {
  private final DurableState durable;
  private final EngineOutput output;
  private final Map<String, Fact.Revision> unsynced = new HashMap<>();

  public Revisions(DurableState durable, EngineOutput output) {
    this.durable = durable;
    this.output = output;
  }

  public Fact.@Nullable Revision latest(String subject) {
    Fact.Revision recent = unsynced.get(subject);
    return recent != null ? recent : Fact.Revision.latest(durable, subject);
  }

  /** An edit that changes nothing makes no version and is never stale, so it may be sent twice. */
  public DocumentEdit.Result revise(DocumentEdit edit, @Nullable String noRoom, long now) {
    Fact.Revision latest = latest(edit.subject());
    long version = latest == null ? 0 : latest.version();
    if (latest != null && latest.content().sameValueAs(edit.content())) {
      return new DocumentEdit.Result(version, false, null);
    } else if (edit.isStale(version)) {
      return new DocumentEdit.Result(version, false, edit.staleness(version));
    } else if (noRoom != null) {
      return new DocumentEdit.Result(version, false, noRoom, true);
    }
    Fact.Revision next =
        new Fact.Revision(
            edit.subject(),
            version + 1,
            now,
            edit.by(),
            edit.note(),
            edit.restores(),
            edit.content());
    unsynced.put(edit.subject(), next);
    output.record(next);
    output.record(new Fact.Head(edit.subject(), next.version()));
    return new DocumentEdit.Result(next.version(), true, null);
  }

  public void durable(Fact.Revision revision) {
    unsynced.remove(revision.subject(), revision);
  }
}
