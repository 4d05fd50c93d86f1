package io.entente.coordinator.internal.server;

import io.entente.coordinator.internal.api.access.TokenAuthenticator;
import io.entente.coordinator.internal.api.http.CrossSiteGuard;
import io.entente.coordinator.internal.api.http.HttpRouter;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.http.routes.OverviewRoutes;
import io.entente.coordinator.internal.memory.MemoryBudget;
import io.entente.coordinator.internal.settings.NetworkSettings;
import io.entente.coordinator.internal.settings.ServerSettings;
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
record NodeServices(
    ServerSettings settings,
    boolean temporary,
    TokenAuthenticator authenticator,
    EventLoop loopThread,
    EventLoop httpThread,
    Executor workers,
    ScheduledExecutorService housekeeping,
    NodeMonitoring monitoring,
    NodeExtensions extensions,
    Admission admission,
    MemoryBudget budget,
    ReplyWriter replies,
    LongSupplier clock,
    Set<Integer> ownPorts,
    CompletableFuture<Throwable> failure) {

  OverviewRoutes watchRoutes() {
    return new OverviewRoutes(replies, workers, monitoring.rates, clock);
  }

  HttpRouter router(List<Route> routes, Route.@Nullable Handler rest) {
    NetworkSettings network = settings.network();
    Set<String> names = new HashSet<>(network.hostNames());
    if (settings.cluster() != null
        && (!names.isEmpty() || !authenticator.hasTokens() || network.bind().isLoopbackAddress())) {
      names.add(settings.cluster().host().toLowerCase(Locale.ROOT)); // Followers call it that.
    }
    return new HttpRouter(
        routes,
        rest,
        new CrossSiteGuard(network.bind().isLoopbackAddress(), authenticator.hasTokens(), names),
        authenticator,
        extensions.unrepeatable);
  }
}
