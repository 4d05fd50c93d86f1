package io.entente.coordinator.internal.dtm;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.http.Allowance;
import io.entente.coordinator.internal.http.Exchange;
import io.entente.coordinator.internal.http.Gateway;
import io.entente.coordinator.internal.http.Reply;
import io.entente.coordinator.internal.http.Route;
import io.entente.coordinator.internal.memory.Budget;
import io.entente.coordinator.internal.query.Views;
import io.entente.simulation.Bench;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Any body, sent to each of DTM's routes in turn, gets an answer below 500. */
public final class DtmTarget {
  private static final ObjectMapper MAPPER = Views.mapper();

  private static final EmbeddedChannel CONNECTION = new EmbeddedChannel();

  private DtmTarget() {}

  public static void fuzzerTestOneInput(byte[] body) {
    Bench bench = new Bench();
    List<Route> routes =
        new DtmRoutes(new Gateway(bench.loop, bench, bench, 10), null, bench, MAPPER).routes();
    for (String name :
        List.of("prepare", "registerBranch", body.length % 2 == 0 ? "submit" : "abort", "submit")) {
      Route route =
          routes.stream().filter(each -> each.template().endsWith(name)).findAny().orElseThrow();
      CompletableFuture<? extends Reply> reply =
          route
              .handler()
              .serve(
                  new Exchange(
                      route,
                      Principal.ANYONE,
                      List.of(),
                      null,
                      new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, "/"),
                      CONNECTION,
                      ByteBuffer.wrap(body),
                      new Allowance(new Budget(1 << 20))));
      bench.settle();
      if (reply.isDone() && ((Reply.Whole) reply.join()).status() >= 500) {
        throw new AssertionError(name + " gives a server's error");
      }
    }
    bench.finish();
  }
}
