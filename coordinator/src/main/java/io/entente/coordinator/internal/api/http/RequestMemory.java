package io.entente.coordinator.internal.api.http;

import io.entente.coordinator.internal.memory.MemoryBudget;
import io.entente.coordinator.internal.memory.MemoryPool;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;

/** The memory of one request and its response. Safe for many threads. */
public final class RequestMemory implements AutoCloseable {
  /** A body or a response of this size goes through however much others hold. */
  private static final int TINY_BYTES = 1 << 10;

  /** A body is held as bytes and as objects, and a response as bytes and by the socket. */
  private static final int COPIES = 2;

  /** A transaction is held as records, as events, and twice as it becomes a response. */
  private static final int RECORD_COPIES = 4;

  private final MemoryPool.Lease request;
  private final MemoryPool.Lease response;

  public RequestMemory(MemoryBudget budget) {
    request = budget.requests.open();
    response = budget.responses.open();
  }

  static RefusedException exhausted() {
    return new RefusedException(ErrorCode.UNAVAILABLE, MemoryBudget.EXHAUSTED);
  }

  void reserveBody(long bytes) {
    if (bytes > TINY_BYTES && !request.tryGrow(COPIES * bytes)) {
      throw exhausted();
    }
  }

  /** Makes room for reading a transaction whose records have so many bytes. */
  public void reserveRecords(long bytes) {
    if (!response.tryGrow(RECORD_COPIES * bytes)) {
      response.resize(0);
      throw exhausted();
    }
  }

  boolean tryReserveResponse(long bytes) {
    return bytes <= TINY_BYTES || response.tryResize(COPIES * bytes);
  }

  /** From now on it holds only a response of this size. */
  void respond(long bytes) {
    request.close();
    response.resize(COPIES * bytes);
  }

  @Override
  public void close() {
    request.close();
    response.close();
  }
}
