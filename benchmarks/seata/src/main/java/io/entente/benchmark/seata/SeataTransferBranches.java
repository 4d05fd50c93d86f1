package io.entente.benchmark.seata;

import io.seata.rm.tcc.api.BusinessActionContext;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The two Tries of a transfer. Seata's proxy fills the context in. */
public interface SeataTransferBranches {
  boolean out(@Nullable BusinessActionContext context, String account, long amount)
      throws SQLException;

  boolean in(@Nullable BusinessActionContext context, String account, long amount)
      throws SQLException;
}
