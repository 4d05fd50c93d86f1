package io.entente.coordinator.internal.server;

import io.entente.coordinator.internal.access.Gatekeeper;
import io.entente.coordinator.internal.http.Replies;
import io.entente.coordinator.internal.http.Route;
import io.entente.coordinator.internal.http.Router;
import io.entente.coordinator.internal.http.SiteGuard;
import io.entente.coordinator.internal.http.WatchRoutes;
import io.entente.coordinator.internal.memory.Budget;
import io.netty.channel.EventLoop;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a server keeps for its whole life, while engines may come and go.
 *
 * @param temporary whether its log will be thrown away, so that it has no id
 * @param clock epoch milliseconds that never go back
 * @param ownPorts those that no branch may call
 */
record Commons(
    Settings settings,
    boolean temporary,
    Gatekeeper gatekeeper,
    EventLoop loopThread,
    EventLoop httpThread,
    Executor workers,
    ScheduledExecutorService housekeeping,
    Observatory observatory,
    Admission admission,
    Budget budget,
    Replies replies,
    LongSupplier clock,
    Set<Integer> ownPorts,
    CompletableFuture<Throwable> failure) {

  WatchRoutes watchRoutes() {
    return new WatchRoutes(replies, workers, observatory.pulse, () -> observatory.alerts, clock);
  }

  Router router(List<Route> routes, Route.@Nullable Handler rest) {
    Exposure exposure = settings.exposure();
    Set<String> names = new HashSet<>(exposure.hostNames());
    if (settings.cluster() != null
        && (!names.isEmpty() || !gatekeeper.hasTokens() || exposure.bind().isLoopbackAddress())) {
      names.add(settings.cluster().host().toLowerCase(Locale.ROOT)); // Followers call it that.
    }
    return new Router(
        routes,
        rest,
        new SiteGuard(exposure.bind().isLoopbackAddress(), gatekeeper.hasTokens(), names),
        gatekeeper);
  }
}
