package io.entente.coordinator.internal.transaction.state;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.plan.BranchGraph;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.Plan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whose turn it is in one transaction's graph. It runs in three stages, each once the one before
 * has nothing outstanding: the calls before the decision, those that carry it out, and the
 * callbacks.
 */
final class BranchScheduler {
  private final Map<String, BranchState> branches = new LinkedHashMap<>();
  private final Deque<BranchState> ready = new ArrayDeque<>(2);
  private final int planned;
  private final boolean serial;
  private @Nullable BranchState decider;
  private int outstanding;

  /** The callbacks that the decision has made due, until they start. */
  private @Nullable BranchKind callbacks;

  BranchScheduler(Plan plan, long at) {
    Set<String> afterPivot = BranchGraph.afterPivot(plan.branches());
    if (plan.check() != null) {
      put(plan.check(), BranchKind.SENDER, null);
    }
    for (BranchPlan branch : plan.branches()) {
      put(
          branch,
          afterPivot.contains(branch.name())
              ? BranchKind.ON_COMMIT
              : BranchKind.of(plan.mode(), branch),
          null);
    }
    planned = branches.size();
    serial = plan.foreign() != null && plan.foreign().serial();
    branches.values().forEach(branch -> link(branch, at));
  }

  void add(Event.BranchAdded added) {
    link(put(added.branch(), added.part(), added.store()), added.at());
  }

  private BranchState put(BranchPlan plan, BranchKind part, @Nullable String store) {
    BranchState branch = new BranchState(plan, part, store);
    if (branches.putIfAbsent(plan.name(), branch) != null) {
      throw new IllegalStateException("branch " + plan.name() + " is added twice");
    }
    decider = part.decides() ? branch : decider;
    return branch;
  }

  private void link(BranchState branch, long at) {
    for (String name : branch.plan().after()) {
      BranchState predecessor = existing(name);
      if (predecessor.result() == null) {
        branch.waitFor(predecessor);
      }
    }
    if (branch.kind().precedesDecision()) {
      begin(branch, at);
    }
  }

  private void begin(BranchState branch, long at) {
    outstanding++;
    unblock(branch, at);
  }

  private void unblock(BranchState branch, long at) {
    if (branch.unblock(at)) {
      ready.add(branch);
    }
  }

  void done(BranchState branch, Event.Done event) {
    branch.apply(event).forEach(next -> unblock(next, event.at()));
    outstanding--;
    beginCallbacks(event.at());
  }

  /**
   * Makes every forward call owed again, since any of them may have been undone meanwhile.
   *
   * @return the bytes of the results that will come again
   */
  long rewind(long at) {
    long before = resultBytes();
    branches.values().forEach(BranchState::rewind);
    outstanding = 0;
    for (BranchState branch : branches.values()) {
      if (!branch.plan().callerRun()) {
        link(branch, at);
      } else if (branch.result() == null) {
        outstanding++;
      }
    }
    return before - resultBytes();
  }

  private long resultBytes() {
    return branches.values().stream()
        .map(BranchState::result)
        .filter(Objects::nonNull)
        .mapToLong(Json::size)
        .sum();
  }

  void recast(BranchState branch, BranchKind part) {
    branch.recast(part);
    ready.add(branch);
  }

  void commit(long at, long delayMs) {
    List<BranchState> held =
        branches.values().stream().filter(branch -> branch.kind().isConfirmed()).toList();
    held.forEach(branch -> branch.enter(BranchStatus.CONFIRMING));
    for (int i = 1; serial && i < held.size(); i++) {
      held.get(i - 1).waitFor(held.get(i));
    }
    for (BranchState branch : branches.values()) {
      if (branch.kind().isConfirmed()) {
        begin(branch, at);
      } else if (branch.kind() == BranchKind.ON_COMMIT) {
        begin(branch, at + delayMs);
        branch.delayUntil(delayMs == 0 ? 0 : at + delayMs);
      } else if (branch.kind() == BranchKind.AFTER_ROLLBACK) {
        branch.enter(BranchStatus.SKIPPED);
      }
    }
    callbacks = BranchKind.AFTER_COMMIT;
    beginCallbacks(at);
  }

  /** TCC branches alone are cancelled side by side. With a step among them, order matters. */
  void rollBack(Set<String> undone, Map<String, String> stores, long at) {
    outstanding = 0;
    for (BranchState branch : branches.values()) {
      if (undone.contains(branch.name())) {
        branch.enter(
            branch.kind().isConfirmed() ? BranchStatus.CANCELLING : BranchStatus.COMPENSATING);
      } else if (branch.kind() != BranchKind.AFTER_ROLLBACK) {
        branch.enter(BranchStatus.SKIPPED);
      }
    }
    if (serial || undone.stream().anyMatch(name -> existing(name).kind() == BranchKind.STEP)) {
      reverseOrder(undone);
    } else {
      reverseWithinStores(stores);
    }
    branches.values().stream()
        .filter(branch -> undone.contains(branch.name()))
        .forEach(branch -> begin(branch, at));
    callbacks = BranchKind.AFTER_ROLLBACK;
    beginCallbacks(at);
  }

  /** Code that adds a branch may have used any earlier one, so added branches unwind as a stack. */
  private void reverseOrder(Set<String> undone) {
    List<BranchState> earlier = new ArrayList<>();
    int position = 0;
    for (BranchState branch : branches.values()) {
      boolean added = position++ >= planned;
      if (!undone.contains(branch.name())) {
        continue;
      }
      branch.plan().after().stream()
          .filter(undone::contains)
          .forEach(name -> existing(name).waitFor(branch));
      if (added) {
        earlier.forEach(before -> before.waitFor(branch));
        earlier.clear();
      }
      earlier.add(branch);
    }
  }

  /**
   * An undo-log branch joins while it holds its rows, so a later one has the later images. A TCC
   * branch in the same store takes its turn among them, since its Try may be in those images.
   */
  private void reverseWithinStores(Map<String, String> stores) {
    Map<String, BranchState> latest = new HashMap<>();
    for (BranchState branch : branches.values()) {
      String store = branch.store() != null ? branch.store() : stores.get(branch.name());
      if (store != null && branch.status() == BranchStatus.CANCELLING) {
        BranchState earlier = latest.put(store, branch);
        if (earlier != null) {
          earlier.waitFor(branch);
        }
      }
    }
  }

  private void beginCallbacks(long at) {
    BranchKind due = callbacks;
    if (due != null && outstanding == 0) {
      callbacks = null;
      branches.values().stream()
          .filter(branch -> branch.kind() == due)
          .forEach(branch -> begin(branch, at));
    }
  }

  /** A branch whose turn has come since it was last asked, or null. Its turn may be over again. */
  @Nullable BranchState nextReady() {
    return ready.poll();
  }

  boolean isCaughtUp() {
    return outstanding == 0;
  }

  /** The pivot or the sender, if there is one. */
  @Nullable BranchState decider() {
    return decider;
  }

  Collection<BranchState> all() {
    return Collections.unmodifiableCollection(branches.values());
  }

  @Nullable BranchState find(String name) {
    return branches.get(name);
  }

  BranchState existing(String name) {
    BranchState branch = branches.get(name);
    if (branch == null) {
      throw new IllegalStateException("it has no branch " + name);
    }
    return branch;
  }
}
