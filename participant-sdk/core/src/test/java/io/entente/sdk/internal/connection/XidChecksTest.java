package io.entente.sdk.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.protocol.internal.message.Request;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class XidChecksTest {
  private final List<List<String>> asked = new CopyOnWriteArrayList<>();
  private final CompletableFuture<String> answer = new CompletableFuture<>();
  private final XidChecks checks =
      new XidChecks(
          request -> {
            asked.add(((Request.CheckUnused) request).xids());
            return answer;
          });

  @Test
  void everyXidIsAskedAboutOnceInRequestsOfABoundedSize() {
    answer.complete("ok");
    List<String> xids = IntStream.range(0, 1000).mapToObj(i -> "x" + i).toList();
    assertThat(xids.stream().map(checks::isUnused).toList()).allMatch(CompletableFuture::join);
    assertThat(asked).allMatch(group -> group.size() <= Request.CheckUnused.MAX_XIDS);
    assertThat(asked.stream().flatMap(List::stream)).containsExactlyInAnyOrderElementsOf(xids);
  }

  @Test
  void aSecondRunOfAnXidSharesTheFirstOnesFateAndAFailureMeansThatItMayExist() {
    CompletableFuture<Boolean> first = checks.isUnused("x");
    IntStream.range(0, 100).forEach(i -> checks.isUnused("y" + i));
    assertThat(checks.isUnused("x")).isSameAs(first);
    assertThat(checks.isHolding("x")).isTrue();
    answer.completeExceptionally(new IllegalStateException("lost"));
    assertThat(first.join()).isFalse();
  }

  @Test
  void silenceMeansThatItMayExist() {
    assertThat(checks.isUnused("x").join()).isFalse();
  }
}
