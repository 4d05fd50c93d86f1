package io.entente.examples.bank;

import io.entente.sdk.Branch;
import io.entente.sdk.Rejected;
import io.entente.sdk.Tcc;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Takes money out of an account. Try puts it on hold, so that nobody else can spend it. */
public final class Debit implements Tcc<Bank.Entry, @Nullable Void> {
  @Override
  @SuppressWarnings("NullAway") // It does not see that the result type is nullable.
  public @Nullable Void reserve(Branch branch, Bank.Entry entry) throws SQLException {
    long amount = entry.amount();
    if (!Accounts.change(branch.local(Connection.class), entry.account(), -amount, amount, 0)) {
      throw new Rejected("insufficient funds in " + entry.account());
    }
    return null;
  }

  @Override
  public void confirm(Branch branch, Bank.Entry entry, @Nullable Void result) throws SQLException {
    Accounts.settle(branch.local(Connection.class), entry.account(), 0, -entry.amount(), 0);
  }

  @Override
  public void cancel(Branch branch, Bank.Entry entry, @Nullable Void result) throws SQLException {
    Accounts.settle(
        branch.local(Connection.class), entry.account(), entry.amount(), -entry.amount(), 0);
  }
}
