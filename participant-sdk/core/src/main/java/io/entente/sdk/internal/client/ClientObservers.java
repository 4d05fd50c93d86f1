package io.entente.sdk.internal.client;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Plan;
import io.entente.protocol.internal.plan.Trace;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Outcome;
import io.entente.sdk.OutcomeUnknownException;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.Telemetry;
import io.entente.sdk.internal.BoundedExecutor;
import io.entente.sdk.internal.connection.CoordinatorLink;
import io.entente.sdk.internal.telemetry.ClientObserver;
import io.entente.sdk.internal.telemetry.LogContext;
import io.entente.sdk.internal.telemetry.ObservedClient;
import io.entente.sdk.internal.telemetry.ObserverSource;
import io.entente.sdk.internal.telemetry.ReportedOutcome;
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
public final class ClientObservers {
  private static final Logger LOG = LoggerFactory.getLogger(ClientObservers.class);

  private final ObservedClient client;
  private final List<Served> served = new ArrayList<>();
  private final AtomicBoolean warned = new AtomicBoolean();
  private boolean closed;

  @SuppressWarnings("VolatileArrayField") // It is replaced, and never changed.
  private volatile ClientObserver[] all = {};

  public ClientObservers(String application, CoordinatorLink link) {
    client = new ObservedClient(application, link, new LongAdder(), new LongAdder());
  }

  public synchronized void add(Telemetry telemetry) {
    if (!(telemetry instanceof ObserverSource source)) {
      throw new EntenteException(
          ErrorCode.INVALID,
          "give telemetry from EntenteMetrics, EntenteTraces or EntenteLogs",
          null);
    } else if (closed) {
      throw CoordinatorClient.closed();
    }
    ClientObserver observer = source.open(client);
    ClientObserver[] more = Arrays.copyOf(all, all.length + 1);
    more[more.length - 1] = observer;
    all = more;
    served.forEach(this::tellOf);
  }

  public synchronized void serves(Served resource) {
    served.add(resource);
    tellOf(resource);
  }

  private void tellOf(Served resource) {
    tell(each -> each.serves(resource.name, resource.forward, resource.phaseTwo));
  }

  /** The calling thread's trace context. */
  public @Nullable Trace trace() {
    for (ClientObserver observer : all) {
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
  public Answer respond(
      InvocationHandler handler, Invocation call, boolean byCaller, Consumer<Throwable> onError) {
    try (LogContext before = enter(call)) {
      if (all.length == 0) {
        return handler.handle(call, onError);
      }
      List<ClientObserver.Watch> watches = watch(call, byCaller);
      AtomicReference<@Nullable Throwable> thrown = new AtomicReference<>();
      Answer answer = handler.handle(call, onError.andThen(thrown::set));
      end(
          watches,
          watch -> watch.ended(ClientObserver.Result.of(call, answer), answer, thrown.get()));
      return answer;
    }
  }

  /** The same for {@link InvocationHandler#handleGroup}. Each call lasts until the group's end. */
  public @Nullable List<Answer> respond(InvocationHandler handler, List<Invocation> calls)
      throws Exception {
    List<List<ClientObserver.Watch>> started = new ArrayList<>();
    List<Answer> answers = null;
    try (LogContext before = LogContext.enter(null, null)) {
      answers =
          handler.handleGroup(
              calls,
              call -> {
                enter(call);
                started.add(watch(call, false));
              });
      return answers;
    } finally {
      for (int i = started.size() - 1; i >= 0; i--) {
        Answer answer = answers == null ? null : answers.get(i);
        end(
            started.get(i),
            answer == null
                ? ClientObserver.Watch::undone
                : watch -> watch.ended(ClientObserver.Result.DONE, answer, null));
      }
    }
  }

  private static LogContext enter(Invocation call) {
    return call.isPlain()
        ? LogContext.enter(null, null)
        : LogContext.enter(call.xid(), call.branch());
  }

  private List<ClientObserver.Watch> watch(Invocation call, boolean byCaller) {
    List<ClientObserver.Watch> watches = new ArrayList<>(all.length);
    tell(
        observer -> {
          ClientObserver.Watch watch = observer.began(call, byCaller);
          if (watch != null) {
            watches.add(watch);
          }
        });
    return watches;
  }

  /** From the last to the first, since each may have set the thread's context. */
  private void end(List<ClientObserver.Watch> watches, Consumer<ClientObserver.Watch> ending) {
    for (int i = watches.size() - 1; i >= 0; i--) {
      try {
        ending.accept(watches.get(i));
      } catch (RuntimeException | LinkageError e) {
        failed(e);
      }
    }
  }

  /** When a transaction starts, for {@link #ended}. With nobody to tell, it reads no clock. */
  public long start() {
    return all.length == 0 ? 0 : System.nanoTime();
  }

  public void ended(Plan plan, ReportedOutcome ending, long start) {
    if (start != 0) {
      long nanos = System.nanoTime() - start;
      tell(observer -> observer.ended(plan, ending, nanos));
    }
  }

  /** Runs a transaction that returns if it commits, and otherwise throws. */
  public <T extends @Nullable Object> T transact(Plan plan, Supplier<T> transaction) {
    long start = start();
    try {
      T value = transaction.get();
      ended(plan, ReportedOutcome.COMMITTED, start);
      return value;
    } catch (RuntimeException | Error e) {
      ended(plan, ending(e), start);
      throw e;
    }
  }

  /** With no outcome, the plan was refused. */
  public static ReportedOutcome ending(@Nullable Outcome outcome) {
    if (outcome instanceof Outcome.Committed) {
      return ReportedOutcome.COMMITTED;
    } else if (outcome instanceof Outcome.RolledBack) {
      return ReportedOutcome.ROLLED_BACK;
    }
    return outcome == null ? ReportedOutcome.REFUSED : ReportedOutcome.UNKNOWN;
  }

  /** An Error of the user's code comes out as it is, after the rollback. */
  public static ReportedOutcome ending(Throwable thrown) {
    if (thrown instanceof RolledBackException || thrown instanceof Error) {
      return ReportedOutcome.ROLLED_BACK;
    }
    return thrown instanceof OutcomeUnknownException
        ? ReportedOutcome.UNKNOWN
        : ReportedOutcome.REFUSED;
  }

  public synchronized void close() {
    closed = true;
    tell(ClientObserver::close);
  }

  private void tell(Consumer<ClientObserver> news) {
    for (ClientObserver observer : all) {
      try {
        news.accept(observer);
      } catch (RuntimeException | LinkageError e) {
        failed(e);
      }
    }
  }

  private void failed(Throwable error) {
    if (!warned.getAndSet(true)) {
      LOG.warn(
          "telemetry has failed, and the work goes on without it; later failures are not logged",
          error);
    }
  }

  /**
   * A resource that the client serves, with the executors of its calls before the decision and
   * after it.
   */
  public record Served(String name, BoundedExecutor forward, BoundedExecutor phaseTwo) {}
}
