package io.entente.sdk.internal.undo;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.internal.barrier.BarrierStore;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** What stands behind every {@code UndoLog}. */
public interface UndoStore {
  BarrierStore barrier();

  /**
   * Starts on a barrier that is open.
   *
   * @param current gives the global transaction of the calling thread, or null
   */
  Opened open(Supplier<@Nullable Enlistment> current) throws Exception;

  /** A database in use. */
  interface Opened {
    DataSource dataSource();

    /** Runs a Confirm or a Cancel. A Confirm must not block. */
    Answer settle(Invocation call) throws Exception;

    void close();
  }
}
