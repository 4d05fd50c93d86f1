package io.entente.testkit;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.sdk.Action;
import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import io.entente.sdk.Tcc;
import io.entente.sdk.internal.DefaultMapper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Drives one resource's real handler, on its real barrier and database, through duplicates, a
 * Cancel before its Try, a late Try, lost answers, failed commits and races, and reports the
 * invariants that broke.
 *
 * <pre>{@code
 * HandlerChecker.of(RESERVE, new ReserveStock(), JdbcBarrier.of(dataSource), new Item("book", 2))
 *     .beforeEach(() -> stock.reset(10))
 *     .always("no stock is negative", () -> stock.free() >= 0)
 *     .afterCommit("two are sold", () -> stock.free() == 8 && stock.held() == 0)
 *     .afterRollback("all are free", () -> stock.free() == 10 && stock.held() == 0)
 *     .verify();
 * }</pre>
 */
public final class HandlerChecker {
  private static final int RACES = 10;

  private final Handlers handlers;
  private final String resource;
  private final @Nullable Object input;
  private final List<Invariant> always = new ArrayList<>();
  private final List<Invariant> afterCommit = new ArrayList<>();
  private final List<Invariant> afterRollback = new ArrayList<>();
  private SetUp setUp = () -> {};
  private ObjectMapper mapper = DefaultMapper.standard();

  /** What serves the resource. In Spring, that is {@code servedHandlers::serveOn}. */
  @FunctionalInterface
  public interface Handlers {
    /** Serves it on this client, behind the barrier that {@code barriers} gives for its own. */
    void serveOn(Entente client, UnaryOperator<Barrier> barriers);
  }

  /** What puts the data into its state from before the transaction. */
  @FunctionalInterface
  public interface SetUp {
    /** Runs before each scenario. */
    void run() throws Exception;
  }

  /**
   * Something that went wrong.
   *
   * @param scenario the calls that were made, in words
   * @param problem the name of the invariant that broke, or the call that could not be finished
   */
  public record Finding(String scenario, String problem) {
    @Override
    public String toString() {
      return scenario + ": " + problem;
    }
  }

  private record Invariant(String name, Callable<Boolean> test) {
    /** Null if it holds. */
    @Nullable String breach() {
      try {
        return test.call() ? null : name;
      } catch (Exception | AssertionError e) {
        return name + " (" + e + ")";
      }
    }
  }

  private HandlerChecker(Handlers handlers, String resource, @Nullable Object input) {
    this.handlers = requireNonNull(handlers, "handlers");
    this.resource = requireNonNull(resource, "resource");
    this.input = input;
  }

  /** Checks a TCC handler, with an input that it accepts. */
  public static <I extends @Nullable Object, R extends @Nullable Object> HandlerChecker of(
      Resource<I, R> resource, Tcc<I, R> handler, Barrier barrier, I input) {
    return of(
        (client, barriers) -> client.serve(resource, handler, barriers.apply(barrier)),
        resource.name(),
        input);
  }

  /** Checks a saga's step, or an action. */
  public static <I extends @Nullable Object, R extends @Nullable Object> HandlerChecker of(
      Resource<I, R> resource, Action<I, R> handler, Barrier barrier, I input) {
    return of(
        (client, barriers) -> client.serve(resource, handler, barriers.apply(barrier)),
        resource.name(),
        input);
  }

  /** Checks one of several resources, by its name. The input is written as JSON. */
  public static HandlerChecker of(Handlers handlers, String resource, @Nullable Object input) {
    return new HandlerChecker(handlers, resource, input);
  }

  /** Resets the data before each scenario. The barrier's rows may stay. */
  public HandlerChecker beforeEach(SetUp reset) {
    setUp = requireNonNull(reset, "reset");
    return this;
  }

  /**
   * Adds an invariant for the time after each call. It breaks by returning false, or by throwing.
   */
  public HandlerChecker always(String name, Callable<Boolean> holds) {
    always.add(new Invariant(name, holds));
    return this;
  }

  /** Adds an invariant for the end of a scenario that commits. */
  public HandlerChecker afterCommit(String name, Callable<Boolean> holds) {
    afterCommit.add(new Invariant(name, holds));
    return this;
  }

  /** Adds an invariant for the end of a scenario that rolls back. */
  public HandlerChecker afterRollback(String name, Callable<Boolean> holds) {
    afterRollback.add(new Invariant(name, holds));
    return this;
  }

  /** Writes and reads inputs and results with this JSON mapper. */
  public HandlerChecker mapper(ObjectMapper json) {
    mapper = requireNonNull(json, "json");
    return this;
  }

  /**
   * Runs every scenario, and throws an {@link AssertionError} that lists the findings, if there are
   * any.
   */
  public void verify() {
    List<Finding> findings = run();
    if (!findings.isEmpty()) {
      throw new AssertionError(
          findings.stream()
              .map(Finding::toString)
              .collect(
                  Collectors.joining("\n  ", resource + " goes wrong in these cases:\n  ", "")));
    }
  }

  /** Runs every scenario, and each race ten times, on two instances in this process. */
  public List<Finding> run() {
    if (always.isEmpty() && afterCommit.isEmpty() && afterRollback.isEmpty()) {
      throw new IllegalStateException(
          "there is nothing to check; add an invariant with always, afterCommit or afterRollback");
    }
    FaultInjector faults = new FaultInjector();
    try (ScriptedCoordinator coordinator = new ScriptedCoordinator();
        Entente first = connect(coordinator);
        Entente second = connect(coordinator)) {
      handlers.serveOn(first, faults::around);
      handlers.serveOn(second, faults::around);
      Json json = new Json(mapper.writeValueAsBytes(input));
      Set<Finding> findings = new LinkedHashSet<>();
      for (CallScenario scenario : CallScenario.of(kind(coordinator))) {
        for (int round = scenario.isRace() ? RACES : 1; round > 0; round--) {
          play(scenario, new ScenarioRun(coordinator, faults, resource, json))
              .forEach(problem -> findings.add(new Finding(scenario.name(), problem)));
        }
      }
      return List.copyOf(findings);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("cannot write the input as JSON: " + Text.cause(e), e);
    }
  }

  private Entente connect(ScriptedCoordinator coordinator) {
    return Entente.builder(coordinator.address(), "checker")
        .mapper(mapper)
        .closeTimeout(Duration.ofSeconds(1))
        .connect();
  }

  private ResourceKind kind(ScriptedCoordinator coordinator) {
    ResourceKind kind = coordinator.kinds().get(resource);
    if (kind == null) {
      throw new IllegalArgumentException(
          "no handler serves "
              + Text.quote(resource)
              + "; the resources are "
              + new TreeSet<>(coordinator.kinds().keySet()));
    } else if (kind == ResourceKind.ACTION && afterCommit.isEmpty() && always.isEmpty()) {
      throw new IllegalStateException(
          "an action is never rolled back; add an invariant with afterCommit");
    }
    return kind;
  }

  private List<String> play(CallScenario scenario, ScenarioRun scenarioRun) {
    try {
      setUp.run();
    } catch (Exception e) {
      throw new IllegalStateException("beforeEach has failed: " + e, e);
    }
    List<String> problems = new ArrayList<>();
    for (CallScenario.Move move : scenario.moves()) {
      String stuck = scenarioRun.play(move);
      problems.addAll(breaches(always));
      if (stuck != null) {
        problems.add(stuck);
        return problems;
      }
    }
    problems.addAll(breaches(scenario.commits() ? afterCommit : afterRollback));
    return problems;
  }

  private static List<String> breaches(List<Invariant> invariants) {
    return invariants.stream().flatMap(each -> Stream.ofNullable(each.breach())).toList();
  }
}
