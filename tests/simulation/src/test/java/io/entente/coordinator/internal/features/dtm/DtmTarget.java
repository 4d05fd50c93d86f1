package io.entente.coordinator.internal.features.dtm;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.LoopGateway;
import io.entente.coordinator.internal.api.http.RequestMemory;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.query.Views;
import io.entente.coordinator.internal.memory.MemoryBudget;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.simulation.FuzzLoop;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Any body, sent to each of DTM's routes in turn, gets an answer below 500. */
public final class DtmTarget {
  private static final ObjectMapper MAPPER = Views.mapper();

  private static final EmbeddedChannel CONNECTION = new EmbeddedChannel();

  private DtmTarget() {}

  public static void fuzzerTestOneInput(byte[] body) {
    FuzzLoop fuzzLoop = new FuzzLoop();
    List<Route> routes =
        new DtmRoutes(
                new LoopGateway(fuzzLoop.loop, fuzzLoop, fuzzLoop, 10), null, fuzzLoop, MAPPER)
            .routes();
    for (String name :
        List.of("prepare", "registerBranch", body.length % 2 == 0 ? "submit" : "abort", "submit")) {
      Route route =
          routes.stream().filter(each -> each.template().endsWith(name)).findAny().orElseThrow();
      CompletableFuture<? extends HttpReply> reply =
          route
              .handler()
              .serve(
                  new ApiRequest(
                      route,
                      Principal.ANYONE,
                      List.of(),
                      null,
                      new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, "/"),
                      CONNECTION,
                      ByteBuffer.wrap(body),
                      new RequestMemory(new MemoryBudget(1 << 20)),
                      Map.of()));
      fuzzLoop.settle();
      if (reply.isDone() && ((HttpReply.Whole) reply.join()).status() >= 500) {
        throw new AssertionError(name + " gives a server's error");
      }
    }
    fuzzLoop.finish();
  }
}
