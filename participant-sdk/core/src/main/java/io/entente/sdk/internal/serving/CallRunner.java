package io.entente.sdk.internal.serving;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.plan.JobNames;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.sdk.EntenteException;
import io.entente.sdk.internal.BoundedExecutor;
import io.entente.sdk.internal.InProgressCounter;
import io.entente.sdk.internal.client.Checks;
import io.entente.sdk.internal.client.ClientObservers;
import io.entente.sdk.internal.client.InvocationHandler;
import io.entente.sdk.internal.connection.CoordinatorLink;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The resources that a client serves: announces them, and runs the calls that come for them. */
@SuppressWarnings("FutureReturnValueIgnored") // Announcements report their own failures.
public final class CallRunner implements CoordinatorLink.Peer {
  private static final Logger LOG = LoggerFactory.getLogger(CallRunner.class);

  /**
   * Calls queue here up to this many times the concurrency, so no thread waits for a round trip.
   */
  private static final int WINDOW_FACTOR = 4;

  /** A durable body mostly waits for its steps, and holds no connection meanwhile. */
  private static final int BODY_FACTOR = 4;

  /** With group commit, each running group has another waiting behind it. */
  private static final int GROUP_WINDOW_FACTOR = 16;

  static final Answer NO_ROOM =
      Answer.failed("the participant's executor has no room for the call");

  private static final long REANNOUNCE_SECONDS = 5;

  /** A served resource. Phase two has an executor of its own, which blocked Tries cannot fill. */
  public record Offer(
      InvocationHandler handler,
      StoreBinding store,
      Message.Announce announcement,
      BoundedExecutor forward,
      BoundedExecutor phaseTwo) {}

  private record CallKey(long began, String xid, String branch, Phase phase, long run) {}

  /** What the calls of one group have in common. */
  private record Grouped(String resource, Phase phase, boolean decided) {}

  private final CoordinatorLink link;
  private final ClientObservers observers;
  private final Executor executor;
  private final int concurrency;
  private final Map<String, Offer> offers = new ConcurrentHashMap<>();

  private final Map<Grouped, CallGrouper> groupers = new ConcurrentHashMap<>();

  /** Where the answer goes for each call that is queued or running. */
  private final Map<CallKey, Consumer<Answer>> running = new ConcurrentHashMap<>();

  private final InProgressCounter activity = new InProgressCounter();
  private volatile int connections;
  private volatile boolean leaving;

  public CallRunner(
      CoordinatorLink link, ClientObservers observers, Executor executor, int concurrency) {
    this.link = link;
    this.observers = observers;
    this.executor = executor;
    this.concurrency = concurrency;
  }

  /** Offers a resource, and throws if the coordinator is there and refuses it. */
  void serve(
      String resource,
      InvocationHandler handler,
      StoreBinding store,
      ResourceKind kind,
      @Nullable RetryPolicy retry) {
    int threads = kind == ResourceKind.DURABLE ? concurrency * BODY_FACTOR : concurrency;
    int window = threads * (handler.takesGroups() ? GROUP_WINDOW_FACTOR : WINDOW_FACTOR);
    Offer offer =
        new Offer(
            store.guard(handler),
            store,
            new Message.Announce(resource, store.storeId, kind, retry, window, threads),
            newExecutor(threads, window),
            newExecutor(threads, window));
    if (offers.putIfAbsent(resource, offer) != null) {
      throw new EntenteException(
          ErrorCode.CONFLICT, "this client already serves " + Text.quote(resource), null);
    }
    RefusedException refused =
        link.tell(offer.announcement).handle((ok, error) -> (RefusedException) error).join();
    if (refused != null && refused.code() != ErrorCode.UNAVAILABLE) {
      offers.remove(resource);
      throw Checks.exception(refused);
    }
    observers.serves(new ClientObservers.Served(resource, offer.forward, offer.phaseTwo));
  }

  /** Twice the window: after a reconnect, the last connection's calls may still be queued. */
  private BoundedExecutor newExecutor(int threads, int window) {
    return new BoundedExecutor(executor, threads, 2 * window, link.loop());
  }

  /** Gives a resource whose branch the caller is about to run. */
  public Offer offer(String resource) {
    Offer offer = offers.get(resource);
    if (offer == null) {
      throw new EntenteException(
          ErrorCode.INVALID,
          "this client does not serve " + Text.quote(resource) + ", so it cannot run its branch",
          null);
    }
    offer.store.require();
    return offer;
  }

  @Override
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the event loop writes it.
  public void connected() {
    int connection = ++connections;
    offers.values().forEach(offer -> announce(offer, connection));
  }

  /**
   * A refusal is tried again, since the store that is in the way may fall out of use, and an
   * operator may rebind one that another coordinator has.
   */
  private void announce(Offer offer, int connection) {
    String resource = offer.announcement.resource();
    if (leaving || connection != connections || !offer.equals(offers.get(resource))) {
      return;
    }
    if (offer.store.isForeign()) {
      offer.phaseTwo.run(
          () -> {
            if (verifyStore(offer)) {
              announce(offer, connection);
            } else {
              announceLater(offer, connection);
            }
          },
          () -> announceLater(offer, connection));
      return;
    } else if (offer.store.needsBinding()) {
      // The first call would do it too, but might hold the pool's last connection by then.
      offer.phaseTwo.run(() -> verifyStore(offer), () -> {});
    }
    link.tell(offer.announcement)
        .whenComplete(
            (ok, error) -> {
              if (error instanceof RefusedException refused) {
                if (refused.code() != ErrorCode.UNAVAILABLE) {
                  LOG.error("cannot serve {}: {}", resource, Text.printable(refused.detail()));
                }
                announceLater(offer, connection);
              }
            });
  }

  private void announceLater(Offer offer, int connection) {
    CompletableFuture.delayedExecutor(REANNOUNCE_SECONDS, SECONDS, Runnable::run)
        .execute(() -> announce(offer, connection));
  }

  private static boolean verifyStore(Offer offer) {
    try {
      offer.store.verify();
      return true;
    } catch (EntenteException e) {
      LOG.error(
          "cannot serve {}: {}", offer.announcement.resource(), Text.printable(Text.cause(e)));
      return false;
    }
  }

  @Override
  public void invoked(Invocation call, Consumer<Answer> reply) {
    Offer offer = offers.get(call.resource());
    if (offer == null) {
      reply.accept(Answer.failed("this instance does not serve " + Text.quote(call.resource())));
      return;
    }
    if (JobNames.isSplit(call.xid(), call.branch()) != offer.handler.takesSplits()) {
      // Given every part, an ordinary handler would do the whole work again and again.
      reply.accept(
          Answer.of(
              Answer.Verdict.UNREADABLE,
              Text.quote(call.resource())
                  + (offer.handler.takesSplits()
                      ? " is a RangeTask, and needs a job's task with a split"
                      : " is no RangeTask, so its task cannot be split")));
      return;
    }
    if (offer.handler.answersAtOnce(call)) {
      reply.accept(respond(offer, call));
      return;
    }
    // A retry of a call that is still running takes over its answer, and takes no second thread.
    CallKey key =
        new CallKey(
            call.began(),
            call.xid(),
            call.branch(),
            call.phase(),
            call.run() == null ? 0 : call.run().number());
    Consumer<Answer> earlier = running.put(key, reply);
    if (earlier != null) {
      earlier.accept(Answer.failed("a later attempt took over"));
      return;
    }
    run(offer, call, answer -> requireNonNull(running.remove(key)).accept(answer));
  }

  @Override
  public void called(Message.PlainCall call, Consumer<Answer> reply) {
    Offer offer = offers.get(call.resource());
    if (offer == null || offer.announcement.kind() != ResourceKind.SERVICE) {
      reply.accept(Answer.failed("this instance has no service " + Text.quote(call.resource())));
    } else {
      run(offer, Invocation.plain(call), reply);
    }
  }

  private void run(Offer offer, Invocation call, Consumer<Answer> reply) {
    activity.enter(Integer.MAX_VALUE);
    Consumer<Answer> end = reply.andThen(answer -> activity.exit());
    BoundedExecutor bounded = call.decided() ? offer.phaseTwo : offer.forward;
    if (offer.handler.takesGroups()) {
      groupers
          .computeIfAbsent(
              new Grouped(call.resource(), call.phase(), call.decided()),
              unused -> newGrouper(offer, bounded))
          .run(call, end);
    } else {
      bounded.run(() -> end.accept(respond(offer, call)), () -> end.accept(NO_ROOM));
    }
  }

  private CallGrouper newGrouper(Offer offer, BoundedExecutor bounded) {
    CallGrouper.Runner runner =
        new CallGrouper.Runner() {
          @Override
          public Answer alone(Invocation call) {
            return respond(offer, call);
          }

          @Override
          public @Nullable List<Answer> together(List<Invocation> calls) throws Exception {
            return observers.respond(offer.handler, calls);
          }
        };
    return new CallGrouper(runner, bounded, concurrency, System::nanoTime);
  }

  private Answer respond(Offer offer, Invocation call) {
    return observers.respond(offer.handler, call, false, error -> log(call, error));
  }

  private static void log(Invocation call, Throwable error) {
    if (call.isPlain()) {
      LOG.warn("a call to {} failed", call.resource(), error);
    } else {
      LOG.warn(
          "{} of {} failed in transaction {}", call.phase(), call.resource(), call.xid(), error);
    }
  }

  /** Stops new calls, and says whether the running ones ended in time. */
  public boolean leave(long deadlineNanos) {
    leaving = true;
    roundTrip(deadlineNanos);
    boolean idle = activity.awaitIdle(deadlineNanos);
    roundTrip(deadlineNanos); // Its response shows that the last answers have arrived.
    return idle;
  }

  private void roundTrip(long deadlineNanos) {
    link.tell(new Message.Leave())
        .handle((ok, error) -> true)
        .completeOnTimeout(false, deadlineNanos - System.nanoTime(), NANOSECONDS)
        .join();
  }
}
