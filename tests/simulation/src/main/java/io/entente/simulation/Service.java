package io.entente.simulation;

import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.protocol.internal.Kind;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One instance of a participant, which keeps a connection to the coordinator and serves a resource
 * of each kind.
 */
final class Service {
  private final World world;
  private final Node node;
  private final Database database;
  private final Checker checker;
  private final String id;
  private @Nullable Connection connection;

  Service(World world, Node node, Database database, Checker checker, String id) {
    this.world = world;
    this.node = node;
    this.database = database;
    this.checker = checker;
    this.id = id;
  }

  static String resource(Database database, Kind kind) {
    return database.name + "." + kind.name().toLowerCase(Locale.ROOT);
  }

  void keepConnected() {
    Node.Life life = node.life();
    if (connection != null && world.strikes(Rare.CONNECTION_CUT, 0.01)) {
      connection.cut();
    }
    if (life != null && (connection == null || connection.life.isOver())) {
      Connection made = new Connection(life);
      connection = made;
      for (Kind kind : Kind.values()) {
        life.tell(
            loop ->
                loop.announce(
                    made.instance,
                    new Message.Announce(
                        resource(database, kind), database.name, kind, null, Node.WINDOW),
                    response -> {
                      if (response instanceof Response.Refusal refusal) {
                        throw new Violation("", "an instance is refused: " + refusal);
                      }
                    }));
      }
    }
  }

  private final class Connection implements Instance.Outlet {
    private final Node.Life life;
    private final Instance instance =
        new Instance(database.name, id, id.equals("two") ? "v2" : null, "simulated", this);
    private final Map<Long, String> unanswered = new HashMap<>();
    private boolean closed;

    Connection(Node.Life life) {
      this.life = life;
    }

    @Override
    public boolean hasRoom() {
      return true;
    }

    @Override
    public void send(long number, Message message) {
      if (message instanceof Message.PlainCall plain) {
        life.callsPlainly();
        Answer answer = world.chance(0.2) ? Answer.failed("down") : Answer.done(plain.input());
        carry(() -> carry(() -> answer(number, answer)));
        return;
      }
      Invocation call = (Invocation) message;
      life.calls(call);
      String lane = call.resource() + call.decided();
      unanswered.put(number, lane);
      checker.inFlight(call, Collections.frequency(unanswered.values(), lane));
      carry(
          () ->
              database.serve(
                  call,
                  answer -> {
                    if (answer == null) {
                      cut();
                    } else {
                      carry(() -> answer(number, answer));
                    }
                  }));
    }

    private void answer(long number, Answer answer) {
      if (!closed) {
        unanswered.remove(number);
        life.tell(loop -> loop.answered(instance, number, answer));
      }
    }

    /** As with TCP, a loss ends the connection, though only once heartbeats show it. */
    private void carry(Runnable delivery) {
      if (!world.carry(delivery)) {
        world.after(world.random.nextInt(2000), this::cut);
      }
    }

    /** What has been sent on it may still run. */
    void cut() {
      if (!closed) {
        closed = true;
        connection = equals(connection) ? null : connection;
        world.after(
            world.random.nextInt(300), () -> life.tell(loop -> loop.disconnected(instance, "cut")));
      }
    }
  }
}
