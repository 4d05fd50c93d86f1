package io.entente.coordinator.internal.features.config;

import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.features.revisions.DocumentEdit;
import io.entente.coordinator.internal.features.revisions.Revision;
import io.entente.coordinator.internal.features.revisions.Revisions;
import io.entente.coordinator.internal.loop.LoopContext;
import io.entente.coordinator.internal.loop.LoopStateMachine;
import io.entente.coordinator.internal.transaction.engine.Effect;
import io.entente.coordinator.internal.transaction.engine.EngineOutput;
import io.entente.coordinator.internal.transaction.engine.Timers;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Keeps applications' configuration, and answers those who ask for it, at once or as soon as it
 * changes.
 */
public final class ConfigMachine implements LoopStateMachine {
  /** The start of the subject of an application's configuration. */
  public static final String SUBJECT_PREFIX = "config/";

  private static final long MAX_WAIT_MS = 60_000;
  private static final int MAX_RECENT = 32;

  private final Revisions revisions;
  private final LoopContext loop;
  private final DocumentCodec documents = new DocumentCodec();
  private final EngineOutput output;
  private final Timers timers = new Timers();
  private final Map<String, Watch> watches = new HashMap<>();

  /**
   * Reading a large one takes milliseconds of the loop's time. The least recently used comes first.
   */
  private final Map<String, Response.Config> recent = new LinkedHashMap<>(16, 0.75f, true);

  /** An application that somebody waits on. Its values are read once for them all. */
  private record Watch(Response.Config config, Set<Waiter> waiters) {}

  ConfigMachine(LoopContext loop) {
    this.loop = loop;
    output = loop.output();
    revisions = new Revisions(loop.state(), output);
  }

  /** The result holds once what has been recorded is durable. */
  public DocumentEdit.Result revise(DocumentEdit edit, long now) {
    DocumentEdit.Result result = revisions.revise(edit, loop.noRoom(), now);
    if (result.changed()) {
      changed(edit.subject());
    }
    return result;
  }

  void serve(Request.AwaitConfig request, Principal who, Consumer<Response> to, long now) {
    try {
      await(request, who, to, now);
    } catch (RefusedException e) {
      output.refuse(to, e);
    }
  }

  private void await(Request.AwaitConfig request, Principal who, Consumer<Response> to, long now) {
    String subject =
        SUBJECT_PREFIX + Names.check("application", request.application(), Names.LONGEST);
    ConfigAccess.requireReader(who, request.application());
    Watch known = watches.get(subject);
    Watch watch = known != null ? known : new Watch(read(subject), new LinkedHashSet<>());
    if (watch.config.version() != request.known() || request.waitMs() <= 0) {
      output.release(new Effect.Reply(to, watch.config));
      return;
    }
    watches.put(subject, watch);
    watch.waiters.add(
        new Waiter(subject, watch, to, now + Math.min(request.waitMs(), MAX_WAIT_MS)));
  }

  /** The replies wait until the new version is durable. */
  private void changed(String subject) {
    recent.remove(subject);
    Watch watch = watches.remove(subject);
    if (watch != null) {
      Response.Config config = read(subject);
      for (Waiter waiter : watch.waiters) {
        waiter.timer.cancel();
        output.release(new Effect.Reply(waiter.to, config));
      }
    }
  }

  @Override
  public void durable(Fact fact, long now) {
    revisions.durable(fact);
  }

  @Override
  public void endTurn(long now) {
    timers.runDue(now);
  }

  private Response.Config read(String subject) {
    Response.Config config = recent.computeIfAbsent(subject, this::load);
    if (recent.size() > MAX_RECENT) {
      recent.remove(recent.keySet().iterator().next());
    }
    return config;
  }

  private Response.Config load(String subject) {
    Revision latest = revisions.latest(subject);
    return latest == null
        ? new Response.Config(0, Map.of())
        : new Response.Config(latest.version(), ConfigDocument.stored(documents, latest.content()));
  }

  private final class Waiter {
    private final Consumer<Response> to;
    private final Timers.Timer timer;

    Waiter(String subject, Watch watch, Consumer<Response> to, long until) {
      this.to = to;
      timer =
          timers.at(
              until,
              now -> {
                watch.waiters.remove(this);
                if (watch.waiters.isEmpty()) {
                  watches.remove(subject);
                }
                output.release(new Effect.Reply(to, watch.config));
              });
    }
  }
}
