package io.entente.protocol.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class LimitsTest {
  private static final Limits LIMITS = new Limits(16, 3, 32, 48, 2);

  private static BranchPlan branch(String name, String input, String... after) {
    return BranchPlan.of(name, "stock", Json.of(input), List.of(after));
  }

  private static Plan plan(String xid, BranchPlan... branches) {
    return new Plan(
        xid, Mode.TCC, false, 0, Map.of(), List.of(branches), null, null, 0, null, null, List.of());
  }

  private static Plan saga(BranchPlan... steps) {
    return new Plan(
        "x", Mode.SAGA, false, 0, Map.of(), List.of(steps), null, null, 0, null, null, List.of());
  }

  static Stream<Arguments> badPlans() {
    BranchPlan fine = branch("a", "1");
    BranchPlan pivot = branch("p", "1").withRole(BranchRole.PIVOT);
    String text = '"' + "x".repeat(28) + '"';
    return Stream.of(
        Arguments.of(plan("", fine), "xid is empty"),
        Arguments.of(plan("-x", fine), "xid \"-x\" may hold only"),
        Arguments.of(plan("a b", fine), "xid \"a b\" may hold only"),
        Arguments.of(plan("caf\u00e9", fine), "may hold only"),
        Arguments.of(plan("a\nb", fine), "xid \"a\\nb\""),
        Arguments.of(plan("x".repeat(17), fine), "longer than 16 characters"),
        Arguments.of(plan("job:nightly", fine), "reserved"),
        Arguments.of(plan("x"), "at least one branch"),
        Arguments.of(plan("x", pivot), "only a saga that is submitted whole has a pivot"),
        Arguments.of(
            saga(pivot, branch("q", "1", "p").withRole(BranchRole.PIVOT)),
            "one pivot, and this has: p, q"),
        Arguments.of(
            saga(pivot, fine, branch("b", "1", "p")),
            "neither before nor after the pivot \"p\": a"),
        Arguments.of(
            saga(fine, branch("b", "1", "a"), pivot.withAfter(List.of("a"))),
            "neither before nor after the pivot \"p\": b"),
        Arguments.of(
            saga(fine.withRole(BranchRole.AFTER_COMMIT), branch("b", "1", "a")),
            "which is a callback"),
        Arguments.of(
            saga(fine, branch("b", "1", "a").withRole(BranchRole.AFTER_ROLLBACK)),
            "takes no \"after\""),
        Arguments.of(odd(Mode.MESSAGE, true, 0, fine), "needs \"check\""),
        Arguments.of(odd(Mode.SAGA, false, 5, fine), "only a message may have a delay"),
        Arguments.of(plan("x", fine, fine), "two branches are named \"a\""),
        Arguments.of(plan("x", branch("a", "1", "b")), "\"b\", which is not a branch"),
        Arguments.of(plan("x", fine, branch("b", "1", "a", "a")), "\"a\" twice"),
        Arguments.of(plan("x", branch("a", "1", "a")), "cycle"),
        Arguments.of(
            plan("x", fine, branch("b", "1", "c"), branch("c", "1", "b")), "never start: b, c"),
        Arguments.of(plan("x", fine, fine, fine, fine), "4 branches; the limit is 3"),
        Arguments.of(plan("x", branch("a", "")), "branch \"a\": the input is empty"),
        Arguments.of(plan("x", branch("a", "{\"k\":")), "the input is not JSON"),
        Arguments.of(plan("x", branch("a", "1 2")), "more than one JSON value"),
        Arguments.of(plan("x", branch("a", "[[[]]]")), "more than 2 levels"),
        Arguments.of(plan("x", branch("a", "1".repeat(33))), "33 bytes; the limit is 32"),
        Arguments.of(plan("x", branch("a", text), branch("b", text)), "60 bytes; the limit is 48"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("badPlans")
  void aBadPlanIsRefusedWithItsCause(Plan plan, String cause) {
    assertThatThrownBy(() -> LIMITS.check(plan))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aPlanAtEveryLimitIsAccepted() {
    Plan plan =
        plan(
            "_a.b:c@d-" + "9".repeat(7),
            branch("a", "1".repeat(32), "c"),
            branch("b", "[[1234567]]"),
            branch("c", "12345", "b"));
    assertThatCode(() -> LIMITS.check(plan)).doesNotThrowAnyException();
  }

  @Test
  void aLongChainIsCheckedWithoutRecursion() {
    List<BranchPlan> chain = new ArrayList<>(List.of(branch("b0", "1", "b49999")));
    for (int i = 1; i < 50_000; i++) {
      chain.add(branch("b" + i, "1", "b" + (i - 1)));
    }
    assertThatThrownBy(() -> BranchGraph.check(chain)).hasMessageContaining("and 49980 more");
  }

  @Test
  void plansAreTheSameByTheirWorkAlone() {
    Plan first = plan("x", branch("a", "{\"p\": 1.50, \"q\": [true]}"));
    Plan respelled =
        new Plan(
            "x",
            Mode.TCC,
            false,
            5,
            Map.of("k", "v"),
            List.of(branch("a", "{\"q\":[true],\"p\":15e-1}")),
            null,
            null,
            0,
            null,
            null,
            List.of());
    assertThat(first.differenceFrom(respelled)).isNull();
    assertThat(first.differenceFrom(plan("x", branch("a", "{\"p\": 1.51, \"q\": [true]}"))))
        .isEqualTo("branch \"a\" has another input");
    assertThat(first.differenceFrom(plan("x", branch("b", "1")))).contains("name or position");
    assertThat(first.differenceFrom(plan("x"))).contains("number of branches");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "9007199254740993|9007199254740992",
        "0.10000000000000000001|0.1",
        "1|\"1\"",
        "[1,2]|[2,1]",
        "{}|{\"a\":null}",
        "1e9999999999|2e9999999999"
      })
  void nearlyEqualInputsDiffer(String one, String other) {
    assertThat(Json.of(one).sameValueAs(Json.of(other))).isFalse();
  }

  private static Plan odd(Mode mode, boolean open, long delayMs, BranchPlan branch) {
    return new Plan(
        "x", mode, open, 0, Map.of(), List.of(branch), null, null, delayMs, null, null, List.of());
  }
}
