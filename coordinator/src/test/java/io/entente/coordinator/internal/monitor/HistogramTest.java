package io.entente.coordinator.internal.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.prometheus.metrics.model.snapshots.Labels;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class HistogramTest {
  private final Histogram histogram = new Histogram(10, 20);

  @Test
  void aBucketHoldsItsBound() {
    LongStream.of(-5, 10, 11, 20, 21).forEach(histogram::record);
    assertThat(histogram.counts()).containsExactly(2, 2, 1);
    assertThat(histogram.point(Labels.EMPTY, 2).getSum()).isEqualTo(31);
  }

  @Test
  void aQuantileLiesWithinItsBucket() {
    assertThat(histogram.quantile(new long[] {0, 0, 0}, 0.5)).isNull();
    assertThat(histogram.quantile(new long[] {0, 4, 0}, 0.5)).isEqualTo(15);
    assertThat(histogram.quantile(new long[] {2, 1, 1}, 0.25)).isEqualTo(5);
    assertThat(histogram.quantile(new long[] {2, 1, 1}, 0.99)).isEqualTo(20);
  }
}
