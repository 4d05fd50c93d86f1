package io.entente.coordinator.internal.dispatch;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;

/** Calls that wait for room, in a line for each pool, so that a slow version holds up no other. */
final class Backlog<T> {
  private final List<Line<T>> lines = new ArrayList<>();
  private int size;
  private int turn;

  private record Line<T>(Pool pool, Set<T> calls) {}

  void add(Pool pool, T call) {
    size += line(pool).add(call) ? 1 : 0;
  }

  private Set<T> line(Pool pool) {
    for (Line<T> line : lines) {
      if (line.pool.equals(pool)) {
        return line.calls;
      }
    }
    Line<T> line = new Line<>(pool, new LinkedHashSet<>());
    lines.add(line);
    return line.calls;
  }

  void remove(T call) {
    for (int i = 0; size > 0 && i < lines.size(); i++) {
      size -= lines.get(i).calls.remove(call) ? 1 : 0;
    }
  }

  int size() {
    return size;
  }

  List<T> all() {
    return lines.stream().flatMap(line -> line.calls.stream()).toList();
  }

  /** Puts each call in the line of the pool that it has now. */
  void sort(Function<T, Pool> pools) {
    List<T> calls = all();
    lines.clear();
    size = 0;
    calls.forEach(call -> add(pools.apply(call), call));
  }

  /** Offers the first call of each line in turn, until none is taken. {@code send} may not add. */
  void drain(BiPredicate<Pool, T> send) {
    for (int misses = 0; size > 0 && misses < lines.size(); misses++) {
      turn = (turn + 1) % lines.size();
      Line<T> line = lines.get(turn);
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
