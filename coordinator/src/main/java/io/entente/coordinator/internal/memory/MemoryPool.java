package io.entente.coordinator.internal.memory;

/**
 * A part of the budget. Large leases leave a quarter of it to the small ones. A large lease that is
 * alone may have any size, so that whatever is within the limits can pass. Safe for many threads.
 */
public final class MemoryPool {
  /** The most bytes of a small lease. */
  public static final int SMALL = 64 << 10;

  private final long capacity;
  private long small;
  private long large;
  private long refusals;

  MemoryPool(long capacity) {
    this.capacity = capacity;
  }

  /** A lease of no bytes. */
  public Lease open() {
    return new Lease();
  }

  /** Whether a new lease could have so many bytes now. */
  public synchronized boolean hasRoom(long bytes) {
    return fits(bytes, small, large);
  }

  private boolean fits(long bytes, long otherSmall, long otherLarge) {
    return bytes <= SMALL
        ? otherSmall + bytes <= Math.max(capacity / 4, capacity - otherLarge)
        : otherLarge == 0 || otherLarge + bytes <= capacity - Math.max(capacity / 4, otherSmall);
  }

  public synchronized long used() {
    return small + large;
  }

  /** How often a lease could not grow. */
  public synchronized long refusals() {
    return refusals;
  }

  /** Bytes that one holder has taken. Once it is closed, it takes no more. */
  public final class Lease implements AutoCloseable {
    private long size;
    private boolean closed;

    private Lease() {}

    /** Takes or gives back the difference, and says whether it could. It can always shrink. */
    public boolean tryResize(long bytes) {
      synchronized (MemoryPool.this) {
        boolean wasSmall = size <= SMALL;
        if (closed) {
          return false;
        } else if (bytes > size
            && !fits(bytes, small - (wasSmall ? size : 0), large - (wasSmall ? 0 : size))) {
          refusals++;
          return false;
        }
        resize(bytes);
        return true;
      }
    }

    /** The same, but it never shrinks. */
    public boolean tryGrow(long bytes) {
      synchronized (MemoryPool.this) {
        return tryResize(Math.max(size, bytes));
      }
    }

    /** Counts bytes that cannot be refused any more. */
    public void resize(long bytes) {
      synchronized (MemoryPool.this) {
        count(-1);
        size = closed ? 0 : bytes;
        count(1);
      }
    }

    private void count(int sign) {
      if (size <= SMALL) {
        small += sign * size;
      } else {
        large += sign * size;
      }
    }

    @Override
    public void close() {
      synchronized (MemoryPool.this) {
        closed = true;
        resize(0);
      }
    }
  }
}
