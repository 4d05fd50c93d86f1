package io.entente.coordinator.internal.loop;

import io.entente.coordinator.internal.dispatch.UrlCaller;
import io.entente.protocol.internal.Url;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Keeps the calls to URLs for a test to end. */
final class FakeWeb implements UrlCaller {
  final Map<Long, Attempt> attempts = new LinkedHashMap<>();
  final List<String> probes = new ArrayList<>();
  final List<Long> abandoned = new ArrayList<>();

  @Override
  public void send(long id, Attempt attempt) {
    attempts.put(id, attempt);
  }

  @Override
  public void abandon(long id) {
    abandoned.add(id);
  }

  @Override
  public void probe(String origin) {
    probes.add(origin);
  }

  @Override
  public String urlRefusal(Url url) {
    return null;
  }
}
