package io.entente.coordinator.internal.api.rpc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.loop.MessageSizes;
import io.entente.coordinator.internal.memory.MemoryBudget;
import io.entente.coordinator.internal.memory.MemoryPool;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Durations;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.wire.Wire;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one connection sends, each message within the budget until the socket has taken it. */
final class SendQueue implements Instance.Connection {
  /** What a request costs beside its bytes, for as long as it waits. */
  private static final int REQUEST_BYTES = 256;

  /** A message is held as objects and as the socket's buffer. */
  private static final int COPIES = 2;

  private final Wire wire;
  private final MemoryBudget budget;
  private final long slowMs;
  private final ScheduledExecutorService thread;
  private final Runnable roomAgain;
  private final Set<MemoryPool.Lease> leases;
  private int unanswered;
  private int unwrittenCalls;
  private boolean callsWait;

  /**
   * Takes its connection's wire and thread.
   *
   * @param port keeps the leases of unanswered requests, which may outlive the connection
   * @param roomAgain runs when {@link #hasRoom} may have come true for a reason of its own
   */
  SendQueue(Wire wire, ScheduledExecutorService thread, RpcEndpoint port, Runnable roomAgain) {
    leases = port.leases;
    budget = port.budget;
    slowMs = port.slowMs;
    this.wire = wire;
    this.thread = thread;
    this.roomAgain = roomAgain;
  }

  /** The requests that have no response yet. */
  int unanswered() {
    return unanswered;
  }

  /**
   * Holds memory for a request, and gives the way to answer it. Refuses it and returns null if
   * there is none.
   */
  @Nullable Consumer<Response> expect(long id, Message request, int bytes) {
    MemoryPool.Lease lease = budget.requests.open();
    if (bytes <= MemoryPool.SMALL && endsWork(request)) {
      lease.resize(REQUEST_BYTES);
    } else if (!lease.tryResize((long) REQUEST_BYTES + bytes)) {
      refuse(id, ErrorCode.UNAVAILABLE, "");
      return null;
    }
    unanswered++;
    leases.add(lease);
    return response -> {
      unanswered--;
      leases.remove(lease);
      lease.close();
      long size = MessageSizes.of(response);
      MemoryPool.Lease unwritten = budget.responses.open();
      if (size <= REQUEST_BYTES) {
        unwritten.resize(REQUEST_BYTES);
      }
      if (size <= REQUEST_BYTES || unwritten.tryResize(COPIES * size)) {
        write(id, response, size, unwritten::close);
        return;
      }
      // An SDK sends a request again on UNAVAILABLE, and a plain call would then run twice.
      boolean called = response instanceof Response.Called;
      refuse(
          id,
          called ? ErrorCode.CALL_FAILED : ErrorCode.UNAVAILABLE,
          called ? "it has run, but " : "");
    };
  }

  /** Those that wait for locks or outcomes must not keep out what they wait for. */
  private static boolean endsWork(Message request) {
    return request instanceof Request.Report
        || request instanceof Request.Commit
        || request instanceof Request.Rollback;
  }

  private void refuse(long id, ErrorCode code, String opening) {
    if (wire.isBacklogged()) {
      wire.close("it does not read its replies, and memory is short (max-buffer-size)");
    } else {
      wire.send(id, new Response.Refusal(code, opening + MemoryBudget.EXHAUSTED));
    }
  }

  /** While calls fill their share, each connection has only one on its way. */
  @Override
  public boolean hasRoom() {
    callsWait |= unwrittenCalls > 0 && !budget.calls.hasRoom(MemoryPool.SMALL);
    return !callsWait && wire.hasRoom();
  }

  @Override
  public void send(long id, Message call) {
    MemoryPool.Lease lease = budget.calls.open();
    long size = MessageSizes.of(call);
    lease.resize(size);
    unwrittenCalls++;
    write(
        id,
        call,
        size,
        () -> {
          lease.close();
          if (--unwrittenCalls == 0 && callsWait) {
            callsWait = false;
            roomAgain.run();
          }
        });
  }

  /** Heartbeats do not show that a peer reads, and others wait for a large message's memory. */
  private void write(long id, Message message, long size, Runnable whenGone) {
    if (size <= FrameAdmission.FEW_BYTES) {
      wire.send(id, message, whenGone);
      return;
    }
    Future<?> deadline =
        thread.schedule(
            () ->
                wire.close(
                    "it has taken over "
                        + Durations.format(slowMs)
                        + " to read one message (slow-client-timeout)"),
            slowMs,
            MILLISECONDS);
    wire.send(
        id,
        message,
        () -> {
          deadline.cancel(false);
          whenGone.run();
        });
  }
}
