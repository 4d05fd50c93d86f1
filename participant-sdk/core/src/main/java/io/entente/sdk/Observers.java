package io.entente.sdk;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Plan;
import io.entente.protocol.internal.Trace;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.internal.Link;
import io.entente.sdk.internal.telemetry.Client;
import io.entente.sdk.internal.telemetry.Ending;
import io.entente.sdk.internal.telemetry.LogContext;
import io.entente.sdk.internal.telemetry.Observer;
import io.entente.sdk.internal.telemetry.ObserverSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a client's telemetry what happens. Users' code runs behind it, such as a span processor or
 * a meter filter, and a failure there must not change a transaction.
 */
final class Observers {
  private static final Logger LOG = LoggerFactory.getLogger(Observers.class);

  private final Client client;
  private final List<Participant.Offer> served = new ArrayList<>();
  private final AtomicBoolean warned = new AtomicBoolean();
  private boolean closed;

  @SuppressWarnings("VolatileArrayField") // It is replaced, and never changed.
  private volatile Observer[] all = {};

  Observers(String application, Link link) {
    client = new Client(application, link, new LongAdder(), new LongAdder());
  }

  synchronized void add(Telemetry telemetry) {
    if (!(telemetry instanceof ObserverSource source)) {
      throw new EntenteException(
          ErrorCode.INVALID,
          "give telemetry from EntenteMetrics, EntenteTraces or EntenteLogs",
          null);
    } else if (closed) {
      throw Caller.closed();
    }
    Observer observer = source.open(client);
    Observer[] more = Arrays.copyOf(all, all.length + 1);
    more[more.length - 1] = observer;
    all = more;
    served.forEach(this::tellOf);
  }

  synchronized void serves(Participant.Offer offer) {
    served.add(offer);
    tellOf(offer);
  }

  private void tellOf(Participant.Offer offer) {
    tell(each -> each.serves(offer.announcement().resource(), offer.forward(), offer.phaseTwo()));
  }

  /** The calling thread's trace context. */
  @Nullable Trace trace() {
    for (Observer observer : all) {
      try {
        Trace trace = observer.trace();
        if (trace != null) {
          return trace;
        }
      } catch (RuntimeException | LinkageError e) {
        failed(e);
      }
    }
    return null;
  }

  /** Has a call handled in this thread, with its xid and its branch in the logging context. */
  Answer respond(
      Responder handler, Invocation call, boolean byCaller, Consumer<Throwable> onError) {
    Observer[] observers = all;
    try (LogContext before =
        call.isPlain()
            ? LogContext.enter(null, null)
            : LogContext.enter(call.xid(), call.branch())) {
      if (observers.length == 0) {
        return handler.handle(call, onError);
      }
      Observer.@Nullable Watch[] watches = new Observer.Watch[observers.length];
      for (int i = 0; i < watches.length; i++) {
        try {
          watches[i] = observers[i].began(call, byCaller);
        } catch (RuntimeException | LinkageError e) {
          failed(e);
        }
      }
      AtomicReference<@Nullable Throwable> thrown = new AtomicReference<>();
      Answer answer = handler.handle(call, onError.andThen(thrown::set));
      Observer.Result result = Observer.Result.of(call, answer);
      for (int i = watches.length - 1; i >= 0; i--) {
        Observer.Watch watch = watches[i];
        try {
          if (watch != null) {
            watch.ended(result, answer, thrown.get());
          }
        } catch (RuntimeException | LinkageError e) {
          failed(e);
        }
      }
      return answer;
    }
  }

  /** When a transaction starts, for {@link #ended}. With nobody to tell, it reads no clock. */
  long start() {
    return all.length == 0 ? 0 : System.nanoTime();
  }

  void ended(Plan plan, Ending ending, long start) {
    if (start != 0) {
      long nanos = System.nanoTime() - start;
      tell(observer -> observer.ended(plan, ending, nanos));
    }
  }

  /** Runs a transaction that returns if it commits, and otherwise throws. */
  <T extends @Nullable Object> T transact(Plan plan, Supplier<T> transaction) {
    long start = start();
    try {
      T value = transaction.get();
      ended(plan, Ending.COMMITTED, start);
      return value;
    } catch (RuntimeException | Error e) {
      ended(plan, ending(e), start);
      throw e;
    }
  }

  /** With no outcome, the plan was refused. */
  static Ending ending(@Nullable Outcome outcome) {
    if (outcome instanceof Outcome.Committed) {
      return Ending.COMMITTED;
    } else if (outcome instanceof Outcome.RolledBack) {
      return Ending.ROLLED_BACK;
    }
    return outcome == null ? Ending.REFUSED : Ending.UNKNOWN;
  }

  /** An Error of the user's code comes out as it is, after the rollback. */
  static Ending ending(Throwable thrown) {
    if (thrown instanceof RolledBackException || thrown instanceof Error) {
      return Ending.ROLLED_BACK;
    }
    return thrown instanceof OutcomeUnknownException ? Ending.UNKNOWN : Ending.REFUSED;
  }

  synchronized void close() {
    closed = true;
    tell(Observer::close);
  }

  private void tell(Consumer<Observer> news) {
    for (Observer observer : all) {
      try {
        news.accept(observer);
      } catch (RuntimeException | LinkageError e) {
        failed(e);
      }
    }
  }

  private void failed(Throwable error) {
    if (!warned.getAndSet(true)) {
      LOG.warn("telemetry has failed, and the work goes on without it. This is said once", error);
    }
  }
}
