package io.entente.simulation;

import io.entente.coordinator.internal.dispatch.UrlCaller;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.message.Answer;
import io.entente.sdk.idempotence.Attempt;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An HTTP participant, as the dispatcher sees it through its client. */
final class SimulatedHttpService {
  static final String ORIGIN = "http://site.test";

  private final SimulatedWorld world;
  private final SimulatedDatabase database;

  private long downUntil;

  SimulatedHttpService(SimulatedWorld world, SimulatedDatabase database) {
    this.world = world;
    this.database = database;
  }

  UrlCaller client(SimulatedNode.Life life) {
    return new Client(life);
  }

  private final class Client implements UrlCaller {
    private final SimulatedNode.Life life;

    /** For each attempt that has not ended, whether it has been sent. */
    private final Map<Long, Boolean> attempts = new HashMap<>();

    Client(SimulatedNode.Life life) {
      this.life = life;
    }

    @Override
    public void send(long id, Attempt attempt) {
      life.calls(attempt.invocation());
      attempts.put(id, false);
      if (world.strikes(RareEvent.ORIGIN_DOWN, 0.01)) {
        downUntil = world.now() + world.random.nextInt(3000);
      }
      world.after(
          world.random.nextInt(!world.isCalm() && world.chance(0.01) ? 1500 : 3),
          () -> {
            if (world.now() < downUntil) {
              end(id, Answer.failed("refused"), Delivery.UNREACHABLE);
            } else if (!life.isOver() && attempts.replace(id, true) != null) {
              world.carry(
                  () ->
                      database.serve(
                          attempt.invocation(), answer -> world.carry(() -> end(id, answer))));
            }
          });
    }

    /** Now and then a proxy turns an answer into a 404, whatever has run behind it. */
    private void end(long id, @Nullable Answer answer) {
      if (answer == null) {
        end(id, Answer.failed("reset"), Delivery.LOST);
      } else {
        end(
            id,
            !world.isCalm() && world.chance(0.01)
                ? Answer.of(Answer.Verdict.HOPELESS, "404")
                : answer,
            Delivery.ANSWERED);
      }
    }

    private void end(long id, Answer answer, Delivery delivery) {
      if (attempts.remove(id) != null) {
        life.tell(loop -> loop.ended(id, answer, delivery));
      }
    }

    @Override
    public void abandon(long id) {
      world.after(
          0,
          () ->
              end(
                  id,
                  Answer.failed("timed out"),
                  attempts.getOrDefault(id, false) ? Delivery.LOST : Delivery.UNSENT));
    }

    @Override
    public void probe(String origin) {
      if (world.now() >= downUntil) {
        world.after(1, () -> life.tell(loop -> loop.reachable(origin)));
      }
    }

    @Override
    public @Nullable String urlRefusal(Url url) {
      return null;
    }
  }
}
