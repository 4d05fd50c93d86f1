package io.entente.coordinator.internal.memory;

/**
 * The memory for all that is on its way in or out. It is cut into shares, so that clients cannot
 * take what accepted work needs in order to finish. Safe for many threads.
 */
public final class Budget {
  /** Clients' requests, from their arrival until their responses have been written. */
  public final Share clients;

  /** Large frames that are being read from SDKs, whether requests or participants' answers. */
  public final Share frames;

  /** Calls that are being written to SDKs. */
  public final Share calls;

  /** The responses of HTTP participants. */
  public final Share results;

  /** What may wait for the disk before requests are turned away. */
  public final long backlogBytes;

  public Budget(long bytes) {
    clients = new Share(bytes / 2);
    frames = new Share(bytes / 8);
    calls = new Share(bytes / 8);
    results = new Share(bytes / 8);
    // It is mostly the very bytes that open transactions hold, and must fit the largest plans.
    backlogBytes = Math.max(20 << 20, Math.min(48 << 20, bytes / 8));
  }

  public long used() {
    return clients.used() + frames.used() + calls.used() + results.used();
  }
}
