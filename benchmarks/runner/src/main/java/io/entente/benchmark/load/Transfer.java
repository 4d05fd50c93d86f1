package io.entente.benchmark.load;

/**
 * The input of every system's two-step body. Each step returns the amount, and the body the sum.
 */
public record Transfer(String payer, String payee, long amount) {
  public static Transfer random(int payees) {
    return new Transfer(BankDatabase.payer(), BankDatabase.payee(payees), BankDatabase.AMOUNT);
  }

  public void requireResult(long result) {
    if (result != 2 * amount) {
      throw new IllegalStateException("a body returned " + result + ", and not " + 2 * amount);
    }
  }
}
