package io.entente.benchmark.seata;

import io.seata.rm.tcc.api.BusinessActionContext;
import io.seata.rm.tcc.api.BusinessActionContextParameter;
import io.seata.rm.tcc.api.LocalTCC;
import io.seata.rm.tcc.api.TwoPhaseBusinessAction;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Branches that do nothing but count their Confirms. */
@LocalTCC
public class SeataNoOpBranches implements SeataTransferBranches {
  final LongAdder confirms = new LongAdder();

  @Override
  @TwoPhaseBusinessAction(name = "out", commitMethod = "confirm", rollbackMethod = "cancel")
  public boolean out(
      @Nullable BusinessActionContext context,
      @BusinessActionContextParameter("account") String account,
      @BusinessActionContextParameter("amount") long amount) {
    return true;
  }

  @Override
  @TwoPhaseBusinessAction(name = "in", commitMethod = "confirm", rollbackMethod = "cancel")
  public boolean in(
      @Nullable BusinessActionContext context,
      @BusinessActionContextParameter("account") String account,
      @BusinessActionContextParameter("amount") long amount) {
    return true;
  }

  public boolean confirm(BusinessActionContext context) {
    confirms.increment();
    return true;
  }

  /** A rollback fails the run, where the Confirms are counted. */
  public boolean cancel(BusinessActionContext context) {
    return true;
  }
}
