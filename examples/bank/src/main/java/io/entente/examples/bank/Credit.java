package io.entente.examples.bank;

import io.entente.sdk.Branch;
import io.entente.sdk.Rejected;
import io.entente.sdk.Tcc;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Pays money into an account. Until Confirm it is only incoming, and cannot be spent. */
public final class Credit implements Tcc<Bank.Entry, @Nullable Void> {
  /** Each phase is one statement, so payments that are waiting may commit together. */
  @Override
  public boolean allowsGroupCommit() {
    return true;
  }

  @Override
  @SuppressWarnings("NullAway") // It does not see that the result type is nullable.
  public @Nullable Void reserve(Branch branch, Bank.Entry entry) throws SQLException {
    if (!Accounts.change(branch.local(Connection.class), entry.account(), 0, 0, entry.amount())) {
      throw new Rejected("no account " + entry.account());
    }
    return null;
  }

  @Override
  public void confirm(Branch branch, Bank.Entry entry, @Nullable Void result) throws SQLException {
    Accounts.settle(
        branch.local(Connection.class), entry.account(), entry.amount(), 0, -entry.amount());
  }

  @Override
  public void cancel(Branch branch, Bank.Entry entry, @Nullable Void result) throws SQLException {
    Accounts.settle(branch.local(Connection.class), entry.account(), 0, 0, -entry.amount());
  }
}
