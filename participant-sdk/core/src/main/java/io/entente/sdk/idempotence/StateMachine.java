package io.entente.sdk.idempotence;

import io.entente.protocol.internal.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * An enum's legal transitions, over the statuses of keys. It is immutable, and stores the
 * constants' names.
 *
 * @param <S> the states
 */
public final class StateMachine<S extends Enum<S>> {
  private final Idempotence keys;
  private final S initial;
  private final Set<List<S>> transitions;

  StateMachine(Idempotence keys, S initial, Set<List<S>> transitions) {
    this.keys = keys;
    this.initial = initial;
    this.transitions = transitions;
  }

  /** The same machine, with these transitions too. */
  @SafeVarargs
  public final StateMachine<S> allow(S from, S... to) {
    Set<List<S>> more = new HashSet<>(transitions);
    for (S next : to) {
      more.add(List.of(from, next));
    }
    return new StateMachine<>(keys, initial, more);
  }

  /** Gives the key the initial state, and returns false if it has a state already. */
  public boolean start(String key) {
    return keys.saveStatusIfAbsent(key, initial.name());
  }

  /** The key's state, if it has one. */
  public Optional<S> state(String key) {
    return keys.checkStatus(key)
        .map(
            status -> {
              try {
                return Enum.valueOf(initial.getDeclaringClass(), status);
              } catch (IllegalArgumentException e) {
                throw IdempotenceException.about(
                    key,
                    IdempotenceException.Code.MISMATCH,
                    "has the status "
                        + Text.quote(status)
                        + ", which is no "
                        + initial.getDeclaringClass().getSimpleName());
              }
            });
  }

  /**
   * Moves the key atomically, and returns false if it is not in {@code from}.
   *
   * @throws IdempotenceException if the transition has not been allowed
   */
  public boolean move(String key, S from, S to) {
    if (!transitions.contains(List.of(from, to))) {
      List<S> legal =
          transitions.stream()
              .filter(each -> each.get(0) == from)
              .map(each -> each.get(1))
              .sorted()
              .toList();
      throw StoreErrors.invalid(
          from.name()
              + " to "
              + to.name()
              + " is not a legal transition; from there it may go to "
              + legal);
    }
    return keys.checkAndSetStatus(key, from.name(), to.name());
  }
}
