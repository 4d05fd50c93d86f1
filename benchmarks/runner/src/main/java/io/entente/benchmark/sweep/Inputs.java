package io.entente.benchmark.sweep;

import io.entente.examples.bank.Bank;
import io.entente.sdk.Resource;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/** The values and documents that several interfaces send. */
final class Inputs {
  static final Bank.Entry ENTRY = new Bank.Entry("A-1", 100);

  /** About the bytes of one branch, record or setting, which a baseline sends in its place. */
  static final int ITEM_BYTES = 64;

  private Inputs() {}

  record Account(String id, String owner, BigDecimal balance) {}

  /** Unlike a record, it is read back and compared each time that it is sent. */
  static final class PlainAccount {
    String id = "";
    String owner = "";
    BigDecimal balance = BigDecimal.ZERO;
  }

  static String newKey() {
    return UUID.randomUUID().toString();
  }

  static List<String> names(int count) {
    return IntStream.range(0, count).mapToObj(i -> "n" + i).toList();
  }

  static List<Account> accounts(int count) {
    return names(count).stream()
        .map(id -> new Account(id, "owner of " + id, new BigDecimal("1204.50")))
        .toList();
  }

  static List<PlainAccount> plainAccounts(int count) {
    List<PlainAccount> accounts = new ArrayList<>();
    for (Account given : accounts(count)) {
      PlainAccount account = new PlainAccount();
      account.id = given.id();
      account.owner = given.owner();
      account.balance = given.balance();
      accounts.add(account);
    }
    return accounts;
  }

  static Map<String, Object> branch(String name, Resource<?, ?> resource, Object input) {
    return Map.of("name", name, "resource", resource.name(), "input", input);
  }

  static List<Map<String, Object>> branches(int count, Resource<?, ?> resource) {
    return names(count).stream().map(name -> branch(name, resource, ENTRY)).toList();
  }

  static Map<String, Object> plan(String mode, List<?> branches) {
    return Map.of("xid", newKey(), "mode", mode, "branches", branches);
  }

  /** A configuration that differs from every other in one value. */
  static Map<String, Object> newConfig(int keys) {
    Map<String, String> values = new HashMap<>();
    names(keys).forEach(key -> values.put(key, "value of " + key));
    values.put("n0", newKey());
    return Map.of("values", values);
  }

  /** Limits that select none of the sweep's work. */
  static Map<String, Object> rules(int limits) {
    return Map.of(
        "limits",
        names(limits).stream()
            .map(name -> Map.of("resource", "unused." + name, "perSecond", 100))
            .toList());
  }

  static Map<String, Object> job(int tasks) {
    return Map.of("plan", Map.of("branches", branches(tasks, Handlers.ACTION)));
  }
}
