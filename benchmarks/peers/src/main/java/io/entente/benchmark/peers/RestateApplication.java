package io.entente.benchmark.peers;

import dev.restate.client.Client;
import dev.restate.common.Request;
import dev.restate.common.Target;
import dev.restate.common.function.ThrowingSupplier;
import dev.restate.sdk.Context;
import dev.restate.sdk.DurableFuture;
import dev.restate.sdk.HandlerRunner;
import dev.restate.sdk.endpoint.Endpoint;
import dev.restate.sdk.endpoint.definition.HandlerDefinition;
import dev.restate.sdk.endpoint.definition.HandlerType;
import dev.restate.sdk.endpoint.definition.ServiceDefinition;
import dev.restate.sdk.endpoint.definition.ServiceType;
import dev.restate.sdk.http.vertx.RestateHttpServer;
import dev.restate.serde.SerdeFactory;
import dev.restate.serde.TypeTag;
import dev.restate.serde.jackson.JacksonSerdeFactory;
import io.entente.benchmark.load.BankDatabase;
import io.entente.benchmark.load.LoadProcess;
import io.entente.benchmark.load.Transfer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Restate's application. Arguments: the server's ingress, its admin API, "parallel" or
 * "sequential", and those of a bank if it has one.
 */
public final class RestateApplication {
  private static final Target HANDLER = Target.service("Bench", "transfer");

  private final LongAdder steps = new LongAdder();
  private final boolean parallel;
  private final @Nullable BankSteps bank;

  private RestateApplication(boolean parallel, @Nullable BankSteps bank) {
    this.bank = bank;
    this.parallel = parallel;
  }

  public static void main(String[] args) throws IOException, SQLException, InterruptedException {
    BankDatabase database = BankDatabase.from(args, 3);
    BankSteps bank = database == null ? null : new BankSteps(database);
    RestateApplication application = new RestateApplication(args[2].equals("parallel"), bank);
    register(URI.create(args[1]), application.listen());
    Client client = Client.connect(args[0]);
    int payees = database == null ? BankDatabase.ACCOUNTS : database.payees();
    LoadProcess.serve(
        () -> call(client, payees), (bank == null ? application.steps : bank.confirms)::sum);
  }

  /** The service is defined as Restate's annotation processor would do it. Returns the port. */
  private int listen() {
    SerdeFactory json = JacksonSerdeFactory.DEFAULT;
    HandlerDefinition<Transfer, Long> handler =
        HandlerDefinition.of(
            HANDLER.getHandler(),
            HandlerType.SHARED,
            json.create(Transfer.class),
            json.create(Long.class),
            HandlerRunner.of(this::transfer, json, HandlerRunner.Options.DEFAULT));
    return RestateHttpServer.fromEndpoint(
            Endpoint.bind(
                ServiceDefinition.of(HANDLER.getService(), ServiceType.SERVICE, List.of(handler))))
        .listen(0, "127.0.0.1")
        .toCompletionStage()
        .toCompletableFuture()
        .join()
        .actualPort();
  }

  private Long transfer(Context context, Transfer transfer) {
    if (bank != null) {
      String id = context.request().invocationId().toString();
      both(context, () -> bank.tryOut(id, transfer), () -> bank.tryIn(id, transfer));
      return both(context, () -> bank.confirmOut(id, transfer), () -> bank.confirmIn(id, transfer));
    } else if (!parallel) {
      return context.run("out", Long.class, () -> step(transfer))
          + context.run("in", Long.class, () -> step(transfer));
    }
    return both(context, () -> step(transfer), () -> step(transfer));
  }

  private static Long both(
      Context context, ThrowingSupplier<Long> first, ThrowingSupplier<Long> second) {
    DurableFuture<Long> out = context.runAsync("out", Long.class, first);
    DurableFuture<Long> in = context.runAsync("in", Long.class, second);
    DurableFuture.all(out, in).await();
    return out.await() + in.await();
  }

  private Long step(Transfer transfer) {
    steps.increment();
    return transfer.amount();
  }

  private static void register(URI admin, int port) throws IOException, InterruptedException {
    HttpResponse<String> response =
        HttpClient.newHttpClient()
            .send(
                HttpRequest.newBuilder(admin.resolve("/deployments"))
                    .version(HttpClient.Version.HTTP_1_1)
                    .header("Content-Type", "application/json")
                    .POST(
                        HttpRequest.BodyPublishers.ofString(
                            "{\"uri\":\"http://127.0.0.1:" + port + "\"}"))
                    .build(),
                HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() / 100 != 2) {
      throw new IOException("Restate refused the deployment: " + response.body());
    }
  }

  /** The idempotency key makes a call safe to repeat, as an xid does. */
  private static void call(Client client, int payees) {
    Transfer transfer = Transfer.random(payees);
    transfer.requireResult(
        client
            .call(
                Request.of(HANDLER, TypeTag.of(Transfer.class), TypeTag.of(Long.class), transfer)
                    .idempotencyKey(UUID.randomUUID().toString()))
            .response());
  }
}
