package io.entente.coordinator.internal.features.dtm;

import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.query.Views;
import io.entente.coordinator.internal.dispatch.http.HttpDialect;
import io.entente.coordinator.internal.features.Feature;
import io.entente.coordinator.internal.features.RouteContext;
import java.util.List;
import java.util.Map;

/** DTM's HTTP protocol; see docs/reference/dtm.md. */
public final class DtmFeature implements Feature {
  @Override
  public List<Route> routes(RouteContext api) {
    return new DtmRoutes(api.gateway(), api.queries(), api.workers(), Views.mapper()).routes();
  }

  @Override
  public Map<String, HttpDialect> dialects() {
    return Map.of(DtmDialect.NAME, new DtmDialect());
  }
}
