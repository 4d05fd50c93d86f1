package io.entente.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.internal.message.Response;
import io.entente.sdk.idempotence.IdempotenceKeys;
import io.entente.sdk.internal.ids.FileLeaseSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnowflakeTest {
  private static final long NOW = 1_800_000_000_000L;

  private final AtomicLong nanos = new AtomicLong();

  @Test
  void threadsThatShareOneNeverGetTheSameId() {
    Snowflake ids = Snowflake.ofWorker(511);
    long[] all = LongStream.range(0, 300_000).parallel().map(i -> ids.next()).sorted().toArray();
    assertThat(IntStream.range(1, all.length).filter(i -> all[i] == all[i - 1])).isEmpty();
    assertThat(all[0] >> 12 & 1023).isEqualTo(511);
    assertThat(Snowflake.timeOf(all[0]))
        .isBetween(Instant.now().minusSeconds(600), Instant.now().plusSeconds(600));
    assertThatThrownBy(() -> Snowflake.ofWorker(512)).hasMessageContaining("0 to 511");
  }

  @Test
  void aClockThatStepsBackWithinARunOrAcrossRestartsRepeatsNoId(@TempDir Path folder) {
    AtomicLong wall = new AtomicLong(NOW);
    Random random = new Random(39);
    long last = 0;
    for (int run = 0; run < 20; run++) {
      Snowflake ids =
          new Snowflake(
              new FileLeaseSource(
                  7, folder.resolve("mark"), () -> Instant.ofEpochMilli(wall.get())),
              nanos::get);
      for (int i = 0; i < 50; i++) {
        wall.addAndGet(random.nextInt(-60_000, 50_000));
        nanos.addAndGet(random.nextBoolean() ? 0 : random.nextLong(30_000_000_000L));
        long id = ids.next();
        assertThat(id).isGreaterThan(last);
        last = id;
      }
    }
  }

  @Test
  void aHolderWhoseLeaseHasLapsedMintsNothingUntilItHasAnother() {
    Deque<Response.Lease> leases =
        new ArrayDeque<>(List.of(new Response.Lease(600, NOW, NOW + 1000)));
    Snowflake ids = new Snowflake(current -> leases.remove(), nanos::get);
    nanos.set(999_000_000);
    assertThat(Snowflake.timeOf(ids.next()).toEpochMilli()).isEqualTo(NOW + 999);
    nanos.set(1_000_000_000);
    assertThatThrownBy(ids::next).isInstanceOf(NoSuchElementException.class);
    leases.add(new Response.Lease(601, NOW + 5000, NOW + 6000));
    long id = ids.next();
    assertThat(List.of(Snowflake.timeOf(id).toEpochMilli(), id >> 12 & 1023))
        .containsExactly(NOW + 5000, 601L);
  }

  @Test
  void aDamagedFileIsRefusedAndNotTakenForANewOne(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("mark"), "something else");
    assertThatThrownBy(() -> Snowflake.ofWorker(1, file))
        .hasMessageContaining("does not hold a time");
  }

  @Test
  void aKeyIsAnIdAServiceAndADate() {
    Clock late = Clock.fixed(Instant.parse("2006-01-01T23:30:00Z"), ZoneOffset.ofHours(8));
    assertThat(IdempotenceKeys.of("mall-order-svc", Snowflake.ofWorker(1)).datedBy(late).next())
        .matches("\\d+:mall-order-svc:2006-01-02");
    assertThat(UUID.fromString(IdempotenceKeys.of("shop").next().split(":")[0]).version())
        .isEqualTo(7);
  }
}
