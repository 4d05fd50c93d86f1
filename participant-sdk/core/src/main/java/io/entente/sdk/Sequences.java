package io.entente.sdk;

import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.SequenceKind;
import io.entente.sdk.internal.client.BlockingWaits;
import io.entente.sdk.internal.client.Checks;
import io.entente.sdk.internal.client.CoordinatorClient;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The coordinator's numbers, from {@link Entente#sequences}. Safe for many threads. */
public final class Sequences {
  private final CoordinatorClient caller;
  private @Nullable Snowflake snowflake;

  Sequences(CoordinatorClient caller) {
    this.caller = caller;
  }

  /**
   * Makes a sequence whose numbers are unique and increasing, unless it exists. It may have gaps.
   *
   * @throws EntenteException if it exists with another kind or start
   */
  public Sequence increasing(String name, long start) {
    return define(name, SequenceKind.INCREASING, start);
  }

  /**
   * Makes a sequence with no gap, unless it exists. Its numbers go to keys, and to the transactions
   * that ask for one and commit.
   *
   * @throws EntenteException if it exists with another kind or start
   */
  public Sequence gapless(String name, long start) {
    return define(name, SequenceKind.GAPLESS, start);
  }

  /** A sequence that is made elsewhere. If it does not exist, drawing from it fails. */
  public Sequence named(String name) {
    return new Sequence(caller, Checks.checkName("sequence", name));
  }

  private Sequence define(String name, SequenceKind kind, long start) {
    Sequence sequence = named(name);
    BlockingWaits.orFail(caller.ask(new Request.DefineSequence(name, kind, start)));
    return sequence;
  }

  /**
   * This client's Snowflake, on a worker number that it leases and renews in the background. It
   * goes on for over four minutes without a coordinator.
   *
   * @throws EntenteException if there is no lease to be had
   */
  public synchronized Snowflake snowflake() {
    if (snowflake == null) {
      snowflake = new Snowflake(this::lease, System::nanoTime);
      caller.repeat(Duration.ofSeconds(10), snowflake::renewIfDue);
    }
    return snowflake;
  }

  private Response.Lease lease(Response.@Nullable Lease current) {
    return (Response.Lease)
        BlockingWaits.orFail(
            caller.ask(
                current == null
                    ? new Request.LeaseWorker(-1, 0)
                    : new Request.LeaseWorker(current.worker(), current.until())));
  }
}
