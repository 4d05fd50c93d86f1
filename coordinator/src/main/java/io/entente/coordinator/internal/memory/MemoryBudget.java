package io.entente.coordinator.internal.memory;

/**
 * The memory for all that is on its way in or out. It is cut into shares, so that clients cannot
 * take what accepted work needs in order to finish. Safe for many threads.
 */
public final class MemoryBudget {
  public static final String EXHAUSTED =
      "the requests and responses under way fill their memory (max-buffer-size)";

  /** Clients' requests, from their arrival until they are answered. */
  public final MemoryPool requests;

  /** Responses, from before they are built until they have been written. */
  public final MemoryPool responses;

  /** Large frames that are being read from SDKs, whether requests or participants' answers. */
  public final MemoryPool frames;

  /** Calls that are being written to SDKs. */
  public final MemoryPool calls;

  /** The responses of HTTP participants. */
  public final MemoryPool results;

  /** What may wait for the disk before requests are turned away. */
  public final long backlogBytes;

  public MemoryBudget(long bytes) {
    requests = new MemoryPool(bytes / 3);
    responses = new MemoryPool(bytes / 3);
    frames = new MemoryPool(bytes / 9);
    calls = new MemoryPool(bytes / 9);
    results = new MemoryPool(bytes / 9);
    // It is mostly the very bytes that open transactions hold, and must fit the largest plans.
    backlogBytes = Math.max(20 << 20, Math.min(48 << 20, bytes / 8));
  }

  /** How often a client has found no room. */
  public long refusals() {
    return requests.refusals() + responses.refusals();
  }

  public long used() {
    return requests.used() + responses.used() + frames.used() + calls.used() + results.used();
  }
}
