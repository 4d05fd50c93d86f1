package io.entente.examples.canary.demo;

import io.entente.examples.bank.Bank;
import io.entente.examples.bank.Debit;
import io.entente.sdk.Branch;
import io.entente.sdk.Tcc;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One version of the debit, which notes the transfers that each of its phases has run for. */
final class VersionedDebit implements Tcc<Bank.Entry, @Nullable Void> {
  final String version;
  final Set<String> tried = ConcurrentHashMap.newKeySet();
  final Set<String> settled = ConcurrentHashMap.newKeySet();
  private final Debit debit = new Debit();
  private final boolean faulty;

  VersionedDebit(String version, boolean faulty) {
    this.version = version;
    this.faulty = faulty;
  }

  @Override
  @SuppressWarnings("NullAway") // It does not see that the result type is nullable.
  public @Nullable Void reserve(Branch branch, Bank.Entry entry) throws SQLException {
    tried.add(branch.xid());
    debit.reserve(branch, entry);
    if (faulty && entry.amount() % 2 == 1) {
      throw new ArithmeticException("cannot halve " + entry.amount());
    }
    return null;
  }

  @Override
  public void confirm(Branch branch, Bank.Entry entry, @Nullable Void result) throws SQLException {
    settled.add(branch.xid());
    debit.confirm(branch, entry, null);
  }

  @Override
  public void cancel(Branch branch, Bank.Entry entry, @Nullable Void result) throws SQLException {
    settled.add(branch.xid());
    debit.cancel(branch, entry, null);
  }
}
