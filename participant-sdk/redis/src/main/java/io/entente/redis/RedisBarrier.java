package io.entente.redis;

import static java.util.Objects.requireNonNull;

import io.entente.redis.internal.RedisRows;
import io.entente.sdk.Action;
import io.entente.sdk.Branch;
import io.entente.sdk.DataLoss;
import io.entente.sdk.Entente;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.Step;
import io.entente.sdk.Tcc;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.UnifiedJedis;

/**
 * Serves resources whose handlers are Lua scripts. The barrier's check, the script and the
 * barrier's row are one atomic call.
 *
 * <p>A script has {@code KEYS} and {@code ARGV} from its resource's function, which must give the
 * same for the same input and have no effects; if it throws, the branch is rejected. What a forward
 * script returns is its result, which later ones have as {@code result}. It says no with {@code
 * return reject('why')}. If it rejects or fails, its writes to {@code KEYS} are undone.
 */
public final class RedisBarrier {
  private final RedisRows rows;

  private RedisBarrier(RedisRows rows) {
    this.rows = rows;
  }

  /** A barrier on the user's pooled or cluster client. */
  public static RedisBarrier of(UnifiedJedis redis) {
    return of(redis, Set.of());
  }

  /** The same on a Redis that may lose its writes in these ways, and is otherwise refused. */
  public static RedisBarrier of(UnifiedJedis redis, Set<DataLoss> accepted) {
    return new RedisBarrier(new RedisRows(requireNonNull(redis, "redis"), accepted));
  }

  /**
   * Serves a TCC resource, as {@code Entente.serve} does. It throws if a script does not compile.
   */
  public <I extends @Nullable Object, R extends @Nullable Object> void serveTcc(
      Entente entente,
      Resource<I, R> resource,
      Function<I, ScriptInput> input,
      String tryScript,
      String confirmScript,
      String cancelScript) {
    Phases<I, R> phases = new Phases<>(input, checked(tryScript), checked(cancelScript));
    checked(confirmScript);
    entente.serve(
        resource,
        new Tcc<I, R>() {
          @Override
          public R reserve(Branch branch, I given) {
            return phases.run(branch, given);
          }

          @Override
          public void confirm(Branch branch, I given, R none) {
            phases.call(branch, given, confirmScript);
          }

          @Override
          public void cancel(Branch branch, I given, R none) {
            phases.compensate(branch, given, none);
          }
        },
        rows);
  }

  /** Serves a saga's step. */
  public <I extends @Nullable Object, R extends @Nullable Object> void serveStep(
      Entente entente,
      Resource<I, R> resource,
      Function<I, ScriptInput> input,
      String actionScript,
      String compensateScript) {
    entente.serve(
        resource, new Phases<I, R>(input, checked(actionScript), checked(compensateScript)), rows);
  }

  /** Serves an action, such as a message's consumer. */
  public <I extends @Nullable Object, R extends @Nullable Object> void serveAction(
      Entente entente,
      Resource<I, R> resource,
      Function<I, ScriptInput> input,
      String actionScript) {
    Phases<I, R> phases = new Phases<>(input, checked(actionScript), "");
    // A lambda, since a step would be announced as having a compensation.
    Action<I, R> action = (branch, given) -> phases.run(branch, given);
    entente.serve(resource, action, rows);
  }

  private String checked(String script) {
    rows.check(script);
    return script;
  }

  private record Phases<I extends @Nullable Object, R extends @Nullable Object>(
      Function<I, ScriptInput> input, String forward, String undo) implements Step<I, R> {
    @Override
    @SuppressWarnings(
        "NullAway") // The barrier answers with the script's result, and not with this.
    public R run(Branch branch, I given) {
      call(branch, given, forward);
      return null;
    }

    /** An input that its function rejects has never reached Redis, so there is nothing to undo. */
    @Override
    public void compensate(Branch branch, I given, @Nullable R none) {
      try {
        call(branch, given, undo);
      } catch (Rejected e) {
        if (branch.local(RedisRows.Turn.class).wasDone()) {
          throw e;
        }
      }
    }

    void call(Branch branch, I given, String script) {
      ScriptInput values;
      try {
        values = requireNonNull(input.apply(given));
      } catch (RuntimeException e) {
        throw e instanceof Rejected ? e : new Rejected("its input is not valid: " + e);
      }
      branch.local(RedisRows.Turn.class).run(script, values.keys, values.arguments);
    }
  }
}
