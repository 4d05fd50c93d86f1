package io.entente.simulation;

import io.entente.coordinator.internal.dispatch.Web;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.message.Answer;
import io.entente.sdk.idempotence.Attempt;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An HTTP participant, as the dispatcher sees it through its client. */
final class Site {
  static final String ORIGIN = "http://site.test";

  private final World world;
  private final Database database;

  private long downUntil;

  Site(World world, Database database) {
    this.world = world;
    this.database = database;
  }

  Web client(Node.Life life) {
    return new Client(life);
  }

  private final class Client implements Web {
    private final Node.Life life;

    /** For each attempt that has not ended, whether it has been sent. */
    private final Map<Long, Boolean> attempts = new HashMap<>();

    Client(Node.Life life) {
      this.life = life;
    }

    @Override
    public void send(long id, Attempt attempt) {
      life.calls(attempt.invocation());
      attempts.put(id, false);
      if (world.strikes(Rare.ORIGIN_DOWN, 0.01)) {
        downUntil = world.now() + world.random.nextInt(3000);
      }
      world.after(
          world.random.nextInt(!world.isCalm() && world.chance(0.01) ? 1500 : 3),
          () -> {
            if (world.now() < downUntil) {
              end(id, Answer.failed("refused"), Fate.UNREACHABLE);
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
        end(id, Answer.failed("reset"), Fate.LOST);
      } else {
        end(
            id,
            !world.isCalm() && world.chance(0.01)
                ? Answer.of(Answer.Verdict.HOPELESS, "404")
                : answer,
            Fate.ANSWERED);
      }
    }

    private void end(long id, Answer answer, Fate fate) {
      if (attempts.remove(id) != null) {
        life.tell(loop -> loop.ended(id, answer, fate));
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
                  attempts.getOrDefault(id, false) ? Fate.LOST : Fate.UNSENT));
    }

    @Override
    public void probe(String origin) {
      if (world.now() >= downUntil) {
        world.after(1, () -> life.tell(loop -> loop.reachable(origin)));
      }
    }

    @Override
    public @Nullable String objection(Url url) {
      return null;
    }
  }
}
