package io.entente.coordinator.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.engine.Act;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.engine.Rules;
import io.entente.coordinator.internal.engine.Transaction;
import io.entente.coordinator.internal.journal.Batch;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Kind;
import io.entente.protocol.internal.Limits;
import io.entente.protocol.internal.Phase;
import io.entente.protocol.internal.Status;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** The real loop, with the test in charge of its clock, its disk and its participants. */
final class Scenario implements Loop.Host, Loop.Observer {
  static final long TIMEOUT_MS = 60_000;
  static final long CALL_TIMEOUT_MS = 10_000;
  static final int MAX_QUEUED = 1000;
  static final String STORE = "db-1";

  final FakeWeb web = new FakeWeb();
  final MemoryJournal journal = new MemoryJournal();

  /** The calls that have been sent, and that the test has not taken yet. */
  final List<Sent> calls = new ArrayList<>();

  private final Deque<Runnable> tasks = new ArrayDeque<>();
  private Rules rules;
  private long now = 1_800_000_000_000L;
  private int instances;
  private boolean diskHeld;
  Response.Refusal obstacle;
  Loop loop;

  /** The reply to one request, once it has come. */
  static final class Reply implements Consumer<Response> {
    Response response;

    @Override
    public void accept(Response given) {
      assertThat(response).as("an earlier reply").isNull();
      response = given;
    }

    Response.State state() {
      return as(Response.State.class);
    }

    Status status() {
      return state().status();
    }

    Response.Refusal refusal() {
      return as(Response.Refusal.class);
    }

    <T> T as(Class<T> type) {
      assertThat(response).isInstanceOf(type);
      return type.cast(response);
    }
  }

  /** One attempt at a call. */
  final class Sent {
    final Instance instance;
    final Invocation call;
    final long at = now;
    private final long id;

    private Sent(Instance instance, long id, Invocation call) {
      this.instance = instance;
      this.id = id;
      this.call = call;
    }

    void done() {
      answer(Answer.done(Json.of('"' + call.branch() + '"')));
    }

    void reject(String why) {
      answer(Answer.rejected(why));
    }

    void fail(String why) {
      answer(Answer.failed(why));
    }

    void answer(Answer answer) {
      loop.answered(instance, id, answer);
      settle();
    }

    @Override
    public String toString() {
      return call.phase() + " of " + call.xid() + "/" + call.branch();
    }
  }

  Scenario() {
    this(100_000, 1L << 30);
  }

  Scenario(int maxOpen, long maxOpenBytes) {
    restartWith(Limits.DEFAULT, maxOpen, maxOpenBytes);
  }

  void restartWith(Limits limits, int maxOpen, long maxOpenBytes) {
    rules =
        new Rules(
            limits,
            RetryPolicy.standard(),
            TIMEOUT_MS,
            60_000,
            maxOpen,
            maxOpenBytes,
            CALL_TIMEOUT_MS,
            2,
            MAX_QUEUED);
    restart(0);
  }

  /** Loses all that is not durable, and recovers on a clock that has moved by the given time. */
  void restart(long clockStepMs) {
    journal.losePending();
    tasks.clear();
    calls.clear();
    now += clockStepMs;
    loop = new Loop(rules, journal, this, this, web, () -> obstacle, new Random(1));
  }

  Instance instance() {
    Instance[] made = new Instance[1];
    made[0] =
        new Instance(
            "app",
            "i" + ++instances,
            "127.0.0.1:1",
            new Instance.Outlet() {
              @Override
              public boolean hasRoom() {
                return true;
              }

              @Override
              public void send(long id, Invocation invocation) {
                calls.add(new Sent(made[0], id, invocation));
              }
            });
    return made[0];
  }

  Instance serve(String... resources) {
    return serve(Kind.TCC, resources);
  }

  Instance serve(Kind kind, String... resources) {
    Instance instance = instance();
    for (String resource : resources) {
      announce(instance, new Message.Announce(resource, STORE, kind, null, 64));
    }
    return instance;
  }

  Reply announce(Instance instance, String resource, String store, int window) {
    return announce(instance, new Message.Announce(resource, store, Kind.TCC, null, window));
  }

  Act.Result act(Act.Type type, String xid, String branch, Act.Outcome outcome) {
    return act(
        new Act(type, xid, branch, null, outcome, Principal.ANYONE, "ops", "checked", false));
  }

  Act.Result act(Act.Type type, String xid) {
    return act(type, xid, null, null);
  }

  /** Returns null while the disk is held. */
  Act.Result act(Act act) {
    List<Act.Result> results = new ArrayList<>();
    loop.act(List.of(act), results::addAll);
    settle();
    return results.isEmpty() ? null : results.get(0);
  }

  Reply announce(Instance instance, Message.Announce offer) {
    Reply reply = new Reply();
    loop.announce(instance, offer, reply);
    settle();
    return reply;
  }

  void disconnect(Instance instance) {
    calls.removeIf(sent -> sent.instance == instance);
    loop.disconnected(instance, "it died");
    settle();
  }

  Reply ask(Request request) {
    Reply reply = new Reply();
    loop.request(request, Principal.ANYONE, reply);
    settle();
    return reply;
  }

  /** Takes the first such call that was sent. */
  Sent expect(String branch, Phase phase) {
    Sent found =
        calls.stream()
            .filter(sent -> sent.call.branch().equals(branch) && sent.call.phase() == phase)
            .findFirst()
            .orElseThrow(
                () -> new AssertionError("no " + phase + " of " + branch + " in " + calls));
    calls.remove(found);
    return found;
  }

  void expectNoCall() {
    assertThat(calls).isEmpty();
  }

  void answerAllDone() {
    while (!calls.isEmpty()) {
      calls.remove(0).done();
    }
  }

  /** What the disk holds of a transaction, once the records that nothing waits for are on it. */
  Transaction stored(String xid) {
    pass(20);
    return journal.find(xid);
  }

  void pass(long millis) {
    for (long end = now + millis; now < end; ) {
      now = Math.min(end, now + 10);
      loop.tick();
      settle();
    }
  }

  /** Moves the clock with no tick, as when the loop has been busy. */
  void skip(long millis) {
    now += millis;
  }

  void holdDisk() {
    diskHeld = true;
  }

  void releaseDisk() {
    diskHeld = false;
    settle();
  }

  boolean syncOnce() {
    boolean synced = journal.sync();
    settle();
    return synced;
  }

  void settle() {
    do {
      while (!tasks.isEmpty()) {
        tasks.remove().run();
      }
    } while (!diskHeld && journal.sync());
  }

  @Override
  public long now() {
    return now;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  @Override
  public void durable(Batch batch) {
    // The journal is asked directly.
  }

  @Override
  public void failed(Throwable cause) {
    throw new AssertionError("the loop failed", cause);
  }
}
