package io.entente.sdk.internal.client;

import java.util.BitSet;

/** The numbers of one run's branches, from 1 and with no gaps. */
public final class BranchNumbers {
  private final BitSet taken = new BitSet(0);

  public synchronized int take() {
    int number = taken.nextClearBit(1);
    taken.set(number);
    return number;
  }

  public synchronized void giveBack(int number) {
    taken.clear(number);
  }
}
