package io.entente.examples.shop.demo;

import io.entente.examples.processes.CoordinatorProcess;
import io.entente.examples.processes.DemoWorkspace;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.SpringBootVersion;

/**
 * Orders that commit, that come twice, that are refused, that crowd, and that meet a dead service.
 */
public final class ShopDemo {
  private static final int CONCURRENT_ORDERS = 8;

  private final CoordinatorProcess coordinator;
  private final ServiceProcesses shop;
  private boolean holds = true;

  private ShopDemo(CoordinatorProcess coordinator, ServiceProcesses shop) {
    this.coordinator = coordinator;
    this.shop = shop;
  }

  public static void main(String[] args) throws Exception {
    if (args.length != 0 && (args.length != 2 || !args[0].equals("--postgresql"))) {
      System.err.println("demo: shop takes [--boot 3|4] [--postgresql JDBC-URL]");
      System.exit(2);
    }
    System.out.println(
        "Starting a coordinator, and order, stock and payment services on Spring Boot "
            + SpringBootVersion.getVersion()
            + (args.length == 0 ? " and H2." : " and PostgreSQL."));
    DemoWorkspace workspace = new DemoWorkspace("shop");
    boolean holds;
    try (CoordinatorProcess coordinator = workspace.coordinator();
        ServiceProcesses shop =
            new ServiceProcesses(
                workspace.folder(), coordinator.address(), args.length == 0 ? null : args[1])) {
      holds = new ShopDemo(coordinator, shop).run();
    } catch (IOException | SQLException e) {
      System.err.println("demo: " + e.getMessage());
      System.exit(1);
      return;
    }
    System.out.println(
        holds
            ? "\nAll three databases agree with what the customers were told."
            : "\nWRONG: the data is not as it should be.");
    workspace.suggest("tx show order-1", "tx show order-2");
    System.exit(holds ? 0 : 1);
  }

  private boolean run() throws IOException, InterruptedException {
    audit("0 order(s), 0 paid; 100 books; balances [1000, 5], 0 held");

    System.out.println(
        "\n"
            + "1. An order takes stock under the undo log, pays by TCC, and hears of that by a"
            + " message");
    order("1", "C-1", 2, 200);
    audit("1 order(s), 1 paid; 98 books; balances [980, 5], 0 held");

    System.out.println(
        "\n2. A double click places one order, and the second request is told that it came late");
    List<Integer> clicks =
        Stream.of(shop.order("twice", "C-1", 1), shop.order("twice", "C-1", 1))
            .map(answer -> answer.join().statusCode())
            .sorted()
            .toList();
    System.out.println("   " + clicks);
    holds &= clicks.equals(List.of(200, 409));
    audit("2 order(s), 2 paid; 97 books; balances [970, 5], 0 held");

    System.out.println(
        "\n"
            + "3. The payment is refused after the other two have committed locally, and they are"
            + " undone");
    order("2", "C-2", 3, 409);
    audit("2 order(s), 2 paid; 97 books; balances [970, 5], 0 held");

    System.out.println(
        "\n4. " + CONCURRENT_ORDERS + " orders at once, of which every other one cannot be paid");
    long placed =
        IntStream.range(0, CONCURRENT_ORDERS)
            .mapToObj(i -> shop.order("crowd-" + i, "C-" + (1 + i % 2), 1))
            .toList()
            .stream()
            .filter(answer -> answer.join().statusCode() == 200)
            .count();
    System.out.println("   " + placed + " placed");
    holds &= placed == CONCURRENT_ORDERS / 2;
    audit("6 order(s), 6 paid; 93 books; balances [930, 5], 0 held");

    System.out.println("\n5. The payment service is killed, and an order is undone");
    shop.kill("payment");
    order("3", "C-1", 1, 500);
    audit("6 order(s), 6 paid; 93 books");
    return holds;
  }

  private void order(String id, String customer, int books, int expected) {
    HttpResponse<String> answer = shop.order(id, customer, books).join();
    System.out.println("   " + answer.statusCode() + " " + answer.body());
    holds &= answer.statusCode() == expected;
  }

  private void audit(String expected) throws IOException, InterruptedException {
    coordinator.awaitNoneOpen();
    String found = shop.summary();
    System.out.println("   " + found);
    holds &= found.equals(expected);
  }
}
