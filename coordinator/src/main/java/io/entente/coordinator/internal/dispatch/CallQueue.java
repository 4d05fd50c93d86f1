package io.entente.coordinator.internal.dispatch;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;

/** Calls that wait for room, in a line for each pool, so that a slow version holds up no other. */
public final class CallQueue<T> {
  private final List<VersionQueue<T>> lines = new ArrayList<>();
  private int size;
  private int turn;

  private record VersionQueue<T>(VersionPool pool, Set<T> calls) {}

  public void add(VersionPool pool, T call) {
    size += line(pool).add(call) ? 1 : 0;
  }

  private Set<T> line(VersionPool pool) {
    for (VersionQueue<T> line : lines) {
      if (line.pool.equals(pool)) {
        return line.calls;
      }
    }
    VersionQueue<T> line = new VersionQueue<>(pool, new LinkedHashSet<>());
    lines.add(line);
    return line.calls;
  }

  public void remove(T call) {
    for (int i = 0; size > 0 && i < lines.size(); i++) {
      size -= lines.get(i).calls.remove(call) ? 1 : 0;
    }
  }

  public int size() {
    return size;
  }

  public List<T> all() {
    return lines.stream().flatMap(line -> line.calls.stream()).toList();
  }

  /** Puts each call in the line of the pool that it has now. */
  void sort(Function<T, VersionPool> pools) {
    List<T> calls = all();
    lines.clear();
    size = 0;
    calls.forEach(call -> add(pools.apply(call), call));
  }

  /** Offers the first call of each line in turn, until none is taken. {@code send} may not add. */
  public void drain(BiPredicate<VersionPool, T> send) {
    for (int misses = 0; size > 0 && misses < lines.size(); misses++) {
      turn = (turn + 1) % lines.size();
      VersionQueue<T> line = lines.get(turn);
      T first = line.calls.isEmpty() ? null : line.calls.iterator().next();
      if (first != null && send.test(line.pool, first)) {
        size -= line.calls.remove(first) ? 1 : 0;
        misses = -1;
      }
    }
  }

  void dropEmptyLines() {
    lines.removeIf(line -> line.calls.isEmpty());
  }
}
