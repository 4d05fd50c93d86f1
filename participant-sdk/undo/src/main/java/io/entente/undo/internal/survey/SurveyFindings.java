package io.entente.undo.internal.survey;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The distinct statements that have not passed, in bounded memory. Safe for many threads. */
public final class SurveyFindings {
  private static final int MAX_STATEMENTS = 1000;
  private static final int MAX_LENGTH = 2000;
  private static final int MAX_CALLERS = 10;

  private final Map<Key, Tally> tallies = new LinkedHashMap<>();
  private long seen;
  private long settled;

  /** One distinct statement. */
  public record Entry(
      String statement, boolean refused, String reason, long count, List<String> callers) {}

  /**
   * All that is known at one time, with the most frequent first.
   *
   * @param omitted the executions that are still to be checked, or that it had no room for
   */
  public record Summary(List<Entry> entries, long seen, long omitted) {}

  private record Key(String statement, boolean refused, String reason) {}

  private static final class Tally {
    final Set<String> callers = new LinkedHashSet<>();
    long count;
  }

  synchronized void countSeen() {
    seen++;
  }

  synchronized void countSettled(long count) {
    settled += count;
  }

  /** Returns false if it has no room. */
  synchronized boolean add(String outline, FailedCheck verdict, String caller, long count) {
    Key key = new Key(cut(outline), verdict.refused(), cut(verdict.reason()));
    if (tallies.size() >= MAX_STATEMENTS && !tallies.containsKey(key)) {
      return false;
    }
    Tally tally = tallies.computeIfAbsent(key, unused -> new Tally());
    tally.count += count;
    if (tally.callers.size() < MAX_CALLERS) {
      tally.callers.add(caller);
    }
    return true;
  }

  private static String cut(String text) {
    return text.length() <= MAX_LENGTH ? text : text.substring(0, MAX_LENGTH) + "...";
  }

  synchronized Summary summary() {
    return new Summary(
        tallies.entrySet().stream()
            .map(
                each ->
                    new Entry(
                        each.getKey().statement,
                        each.getKey().refused,
                        each.getKey().reason,
                        each.getValue().count,
                        List.copyOf(each.getValue().callers)))
            .sorted(Comparator.comparingLong(Entry::count).reversed())
            .toList(),
        seen,
        seen - settled);
  }
}
