package io.entente.sdk.idempotence;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.Names;
import io.entente.sdk.Snowflake;
import io.entente.sdk.Uuid7;
import java.time.Clock;
import java.time.LocalDate;
import java.util.function.Supplier;

/**
 * Makes keys of the form {@code id:service:date}, such as {@code
 * 1243542314:mall-order-svc:2006-01-02}. Make a key once for a request, and keep it for every
 * retry.
 */
public final class IdempotenceKeys {
  private static final int MAX_SERVICE = 128;

  private final Supplier<?> ids;
  private final String service;
  private final Clock clock;

  private IdempotenceKeys(Supplier<?> ids, String service, Clock clock) {
    this.ids = ids;
    this.service = StoreErrors.valid(() -> Names.check("the service", service, MAX_SERVICE));
    this.clock = clock;
  }

  /** Keys whose id is a UUIDv7, dated in UTC. */
  public static IdempotenceKeys of(String service) {
    return new IdempotenceKeys(new Uuid7()::next, service, Clock.systemUTC());
  }

  /** Keys whose id is a Snowflake, dated in UTC. */
  public static IdempotenceKeys of(String service, Snowflake ids) {
    return new IdempotenceKeys(ids::next, service, Clock.systemUTC());
  }

  /** The same, dated by this clock and in its zone. */
  public IdempotenceKeys datedBy(Clock dates) {
    return new IdempotenceKeys(ids, service, requireNonNull(dates, "dates"));
  }

  /** A new key. */
  public String next() {
    return ids.get() + ":" + service + ":" + LocalDate.now(clock);
  }
}
