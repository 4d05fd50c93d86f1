package io.entente.spring.internal.advice;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.sdk.idempotence.IdempotenceException;
import io.entente.sdk.idempotence.KeyState;
import java.util.Arrays;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps track of the global transaction in which a key has run, and frees the key once that has
 * been undone. Its records lie beside the key, and are a stored format. Call it in no transaction.
 */
record BoundKeys(Entente client, Idempotence store) {
  private static final long UNDO_WAIT_SECONDS = 5;
  private static final long POLL_MS = 50;

  private enum Holder {
    THIS_RUN,
    OTHER,
    NONE
  }

  /** What stands for the request in the key's record, so that no other transaction matches it. */
  static Object request(@Nullable Object asked, String xid) {
    return Arrays.asList(asked, Map.of("xid", xid));
  }

  /** Notes the xid where a retry finds it. The caller holds the key. Returns the run's name. */
  String bind(String key, String xid) {
    String run = UUID.randomUUID() + " " + xid;
    store.delete(binding(key));
    return store.run(binding(key), run, String.class, attempt -> run);
  }

  /** The xid may be used again once it is forgotten, and then says nothing of this run. */
  void unbind(String key) {
    store.delete(binding(key));
  }

  /** A coordinator forgets an xid before the key expires. */
  void markUndone(String key, String xid) {
    store.saveIfAbsent(undone(key, xid));
  }

  boolean isMarkedUndone(String key, String xid) {
    return store.checkStatus(undone(key, xid)).isPresent();
  }

  /** Only the first caller deletes, since a later one would delete the retry's record. */
  void free(String key, String run) {
    if (store.saveIfAbsent(name("freed:", run))) {
      store.delete(key);
    }
  }

  /** Frees the key if this request has it from a run that is undone. Says whether to try again. */
  boolean freeIfUndone(String key, @Nullable Object asked, RuntimeTypeToken result)
      throws InterruptedException {
    if (!(store.lookUp(binding(key), String.class) instanceof KeyState.Done<String> bound)) {
      return false;
    }
    String run = bound.result();
    String xid = run.substring(run.indexOf(' ') + 1);
    Holder holder = isUndone(key, xid) ? holder(key, request(asked, xid), result) : Holder.OTHER;
    if (holder == Holder.THIS_RUN) {
      free(key, run);
      store.delete(undone(key, xid));
    }
    // Asking takes a free key for a moment, which may have turned away the retry that freed it.
    return holder != Holder.OTHER;
  }

  private boolean isUndone(String key, String xid) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(UNDO_WAIT_SECONDS);
    while (true) {
      Optional<Outcome> outcome = client.outcome(xid);
      if (outcome.isEmpty()) {
        return isMarkedUndone(key, xid);
      } else if (!(outcome.get() instanceof Outcome.RolledBack rollback)) {
        return false;
      } else if (rollback.finished() || System.nanoTime() - deadline > 0) {
        return rollback.finished();
      }
      Thread.sleep(POLL_MS);
    }
  }

  /** A binding outlives a key that has been freed and then run outside any transaction. */
  @SuppressWarnings("NullAway") // It does not see that these type arguments may be null.
  private Holder holder(String key, Object request, RuntimeTypeToken result) {
    try {
      store.run(
          key,
          request,
          result,
          attempt -> {
            throw new NoSuchElementException();
          });
      return Holder.THIS_RUN;
    } catch (NoSuchElementException free) {
      return Holder.NONE;
    } catch (IdempotenceException e) {
      if (e.code() != IdempotenceException.Code.MISMATCH
          && e.code() != IdempotenceException.Code.ABANDONED) {
        throw e;
      }
      return e.code() == IdempotenceException.Code.ABANDONED ? Holder.THIS_RUN : Holder.OTHER;
    }
  }

  private static String binding(String key) {
    return name("bound:", key);
  }

  private static String undone(String key, String xid) {
    return name("undone:", xid + "\n" + key);
  }

  private static String name(String kind, String text) {
    return kind + UUID.nameUUIDFromBytes(text.getBytes(UTF_8));
  }
}
