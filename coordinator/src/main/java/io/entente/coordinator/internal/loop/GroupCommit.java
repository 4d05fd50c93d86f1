package io.entente.coordinator.internal.loop;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.storage.journal.RecordBatch;
import io.entente.coordinator.internal.transaction.engine.Effect;
import io.entente.coordinator.internal.transaction.engine.EngineOutput;
import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import io.entente.protocol.internal.plan.BranchPlan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds effects back until the records before them are durable. One batch is on its way to disk at
 * a time, and whatever is recorded meanwhile forms the next.
 */
final class GroupCommit implements EngineOutput {
  /**
   * Records that no effect waits for ride with the next batch that one does wait for, or go alone
   * after this long. That keeps a flat plan at two syncs, however its answers are spaced.
   */
  private static final long UNAWAITED_MS = 10;

  private static final int ITEM_WEIGHT = 200;

  private static final class Stage {
    final RecordBatch batch = new RecordBatch(new ArrayList<>(), new LinkedHashMap<>());
    final List<Effect> effects = new ArrayList<>();
    long weight;
    long dueAt = Long.MAX_VALUE;
    boolean demanded;

    boolean isEmpty() {
      return batch.entries().isEmpty() && batch.facts().isEmpty() && !demanded;
    }
  }

  final WatchedHistories histories = new WatchedHistories();

  private final Deque<Effect> released = new ArrayDeque<>();
  private long releasedWeight;
  private Stage filling = new Stage();
  private @Nullable Stage syncing;

  /** Those that are full, and wait between the other two. */
  private final Deque<Stage> sealed = new ArrayDeque<>();

  private long sealedWeight;

  /**
   * Whether another engine may have taken over. A reply then waits for a batch that starts after
   * it, even an empty one, since only that shows that what it read was the latest.
   */
  private final boolean clustered;

  private final long batchBytes;

  GroupCommit(boolean clustered, long batchBytes) {
    this.batchBytes = batchBytes;
    this.clustered = clustered;
  }

  @Override
  public void record(JournalEntry entry) {
    filling.batch.entries().add(entry);
    long weight = ITEM_WEIGHT + payloadBytes(entry.event());
    filling.weight += weight;
    histories.recorded(entry, weight);
  }

  @Override
  public void record(Fact fact) {
    filling.weight += filling.batch.facts().put(fact.place(), fact) == null ? ITEM_WEIGHT : 0;
    filling.weight += fact.payloadBytes();
  }

  @Override
  public void release(Effect effect) {
    long weight = effect instanceof Effect.Reply reply ? MessageSizes.of(reply.response()) : 0;
    if (clustered && effect instanceof Effect.Reply) {
      demandBatch();
    }
    Stage latest = sealed.isEmpty() ? syncing : sealed.getLast();
    Stage awaited = filling.isEmpty() ? latest : filling;
    if (awaited == null) {
      released.add(effect);
      releasedWeight += weight;
    } else {
      awaited.effects.add(effect);
      awaited.weight += weight;
      sealedWeight += awaited == sealed.peekLast() ? weight : 0;
    }
  }

  @Override
  public void releaseEarly(Effect.Reply reply) {
    released.add(reply);
  }

  @Override
  public void releaseAbsence(Effect.Reply reply) {
    if (clustered) {
      release(reply);
    } else {
      releaseEarly(reply);
    }
  }

  /** Comes between commands, since what one of them records must be durable together. */
  void sealIfFull() {
    if (filling.weight >= batchBytes) {
      sealed.add(filling);
      sealedWeight += filling.weight;
      filling = new Stage();
    }
  }

  /** Makes the next batch leave as soon as it can, with records or without. */
  void demandBatch() {
    filling.demanded = true;
    filling.dueAt = Long.MIN_VALUE;
  }

  /** The next effect that may happen, or null. */
  @Nullable Effect nextEffect() {
    if (released.isEmpty()) {
      releasedWeight = 0;
    }
    return released.poll();
  }

  /** The batch to write now, or null. The caller must report it {@link #synced}. */
  @Nullable RecordBatch nextBatch(long now) {
    if (syncing == null && !sealed.isEmpty()) {
      syncing = sealed.remove();
      sealedWeight -= syncing.weight;
      return syncing.batch;
    } else if (filling.isEmpty()) {
      return null;
    }
    filling.dueAt = Math.min(filling.dueAt, now + UNAWAITED_MS);
    if (syncing != null || (filling.effects.isEmpty() && now < filling.dueAt)) {
      return null;
    }
    syncing = filling;
    filling = new Stage();
    return syncing.batch;
  }

  void synced() {
    released.addAll(requireNonNull(syncing).effects);
    histories.durable(syncing.batch.entries());
    syncing = null;
  }

  boolean isIdle() {
    return syncing == null && sealed.isEmpty() && filling.isEmpty() && released.isEmpty();
  }

  /** An estimate of the memory in records and replies that are waiting. */
  long backlogBytes() {
    return releasedWeight + sealedWeight + filling.weight + (syncing == null ? 0 : syncing.weight);
  }

  private static long payloadBytes(Event event) {
    if (event instanceof Event.Began began) {
      return began.plan().targets().stream().mapToLong(BranchPlan::payloadBytes).sum();
    } else if (event instanceof Event.BranchAdded added) {
      return added.branch().payloadBytes();
    } else if (event instanceof Event.Signalled signal) {
      return 2L * signal.result().size();
    } else if (event instanceof Event.Locked locked) {
      return locked.rows().stream().mapToLong(String::length).sum();
    }
    return event instanceof Event.Done done ? MessageSizes.of(done.result()) : 0;
  }
}
