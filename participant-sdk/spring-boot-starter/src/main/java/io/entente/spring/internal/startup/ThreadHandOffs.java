package io.entente.spring.internal.startup;

import io.entente.spring.TransactionTaskDecorator;
import io.entente.spring.internal.startup.bytecode.MethodRef;
import io.entente.spring.internal.startup.flow.AbstractValue;
import io.entente.spring.internal.startup.flow.AbstractValue.Closure;
import io.entente.spring.internal.startup.flow.AbstractValue.Live;
import io.entente.spring.internal.startup.flow.AbstractValue.Result;
import io.entente.spring.internal.startup.flow.ApiTable;
import io.entente.spring.internal.startup.flow.CallSite;
import io.entente.spring.internal.startup.flow.Callbacks;
import io.entente.spring.internal.startup.flow.Evaluator;
import io.entente.spring.internal.startup.flow.LiveObjects;
import io.entente.spring.internal.startup.flow.TypeLookup;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.SyncTaskExecutor;

/** Recognizes the calls that run a task in a thread to which the transaction is not carried. */
final class ThreadHandOffs {
  private static final String CONCURRENT = "java.util.concurrent.";
  private static final String EXECUTOR = CONCURRENT + "Executor";
  private static final String FORK_JOIN_TASK = CONCURRENT + "ForkJoinTask";
  private static final String RUNNABLE = "java.lang.Runnable";
  private static final String THREAD = "java.lang.Thread";
  private static final String STREAM = "java.util.stream.BaseStream";
  private static final String PUBLISHER = "org.reactivestreams.Publisher";
  private static final List<String> TASKS =
      List.of(RUNNABLE, CONCURRENT + "Callable", FORK_JOIN_TASK);
  private static final String USE_BEAN =
      "give the task to an Executor bean, or wrap it with Transaction.carry";

  /** How a call hands its task over. */
  enum Launch {
    EXECUTOR("runs a task on an executor that does not carry the transaction", USE_BEAN),
    FUTURE(
        "runs a task on threads that do not carry the transaction",
        "pass an Executor bean as the last argument"),
    CONTINUATION(
        "runs a task in whichever thread completes the future, and that may not carry the"
            + " transaction",
        "join the future first, and do the work in the method itself"),
    THREAD("runs a task in a thread that does not carry the transaction", USE_BEAN),
    SCHEDULE(
        "schedules a task, which then runs without the transaction",
        "do the work at once, or schedule it after the commit"),
    SUBSCRIBE("starts work that the transaction does not wait for", "end the chain with block()"),
    BULKHEAD(
        "runs a task in a bulkhead's thread pool, which does not carry the transaction",
        "use a semaphore bulkhead"),
    PARALLEL(
        "runs a parallel stream, whose threads do not carry the transaction",
        "use a sequential stream, or give the tasks to an Executor bean");

    final String action;
    final String remedy;

    Launch(String action, String remedy) {
      this.action = action;
      this.remedy = remedy;
    }
  }

  private final Analysis analysis;
  private final TypeLookup types;
  private final Evaluator evaluator;
  private final ApiTable<Launch> launches;
  private final FutureCompletions futures;

  ThreadHandOffs(Analysis analysis) {
    this.analysis = analysis;
    types = analysis.types;
    evaluator = analysis.evaluator;
    futures = new FutureCompletions(analysis, this);
    launches =
        new ApiTable<Launch>(types)
            .add(
                Launch.EXECUTOR,
                "execute|submit.*|invoke.*",
                EXECUTOR,
                CONCURRENT + "CompletionService")
            .add(Launch.FUTURE, ".*Async", CONCURRENT + "CompletionStage")
            .add(Launch.THREAD, "<init>|start|startVirtualThread", THREAD)
            .add(Launch.THREAD, "start|unstarted", THREAD + "$Builder")
            .add(Launch.THREAD, "newThread", CONCURRENT + "ThreadFactory")
            .add(
                Launch.THREAD, "fork|invokeAll", FORK_JOIN_TASK, CONCURRENT + "StructuredTaskScope")
            .add(Launch.THREAD, "execute|execAsync", "cn.hutool.core.thread.ThreadUtil")
            .add(
                Launch.SCHEDULE,
                "schedule.*",
                CONCURRENT + "ScheduledExecutorService",
                "java.util.Timer",
                "org.springframework.scheduling.TaskScheduler",
                "reactor.core.scheduler.Scheduler")
            .add(
                Launch.SUBSCRIBE,
                "subscribe|subscribeWith",
                "reactor.core.publisher.Mono",
                "reactor.core.publisher.Flux")
            .add(
                Launch.BULKHEAD,
                "submit|execute.*|decorate.*",
                "io.github.resilience4j.bulkhead.ThreadPoolBulkhead")
            .add(Launch.PARALLEL, ".*", STREAM);
  }

  /** How the call lets a task that matters escape, or null if it does not. */
  @Nullable Launch escape(CallSite call, @Nullable AbstractValue receiver) {
    Launch launch =
        futures.continuesOutside(call) ? Launch.CONTINUATION : launches.find(call.method, receiver);
    if (launch == null) {
      return null;
    }
    boolean escapes =
        switch (launch) {
          case EXECUTOR -> receiver != null && drops(receiver) && givenTasksMatter(call);
          case FUTURE -> lacksCarryingExecutor(call) && givenTasksMatter(call);
          case THREAD -> givenTasksMatter(call) || ownWorkMatters(call, receiver);
          case CONTINUATION, SCHEDULE, BULKHEAD -> givenTasksMatter(call);
          case SUBSCRIBE -> chainMatters(call);
          case PARALLEL -> parallelStreamMatters(call);
        };
    return escapes ? launch : null;
  }

  /** Whether the call's tasks run without the transaction, or are only kept for someone to run. */
  boolean leavesTransaction(CallSite call) {
    List<AbstractValue> receivers = call.receiver();
    Launch launch = launches.find(call.method, receivers.isEmpty() ? null : receivers.get(0));
    if (launch == null) {
      return call.method.addsElement() || call.method.is(CONCURRENT + "FutureTask", "<init>");
    }
    return switch (launch) {
      case EXECUTOR -> receivers.stream().allMatch(this::drops);
      case FUTURE -> lacksCarryingExecutor(call);
      case THREAD, SCHEDULE, BULKHEAD -> true;
      case CONTINUATION, SUBSCRIBE, PARALLEL -> false; // The caller's thread may do the work.
    };
  }

  /** Whether an asynchronous stage of a future runs on threads without the transaction. */
  boolean lacksCarryingExecutor(CallSite stage) {
    int executor = stage.method.parameters().indexOf(EXECUTOR);
    return executor < 0 || stage.argument(executor).stream().anyMatch(this::drops);
  }

  /** Whether there is evidence that the executor does not carry the transaction. */
  boolean drops(AbstractValue executor) {
    return drops(executor, 0);
  }

  private boolean drops(AbstractValue executor, int depth) {
    if (depth > 4) {
      return true;
    }
    List<AbstractValue> parts;
    if (executor instanceof Live live) {
      if (live.object() instanceof SyncTaskExecutor
          || live.typeName().endsWith("DirectExecutor")
          || analysis.beans.carries(live.object())) {
        return false;
      }
      parts = LiveObjects.fields(live.object()).stream().<AbstractValue>map(Live::new).toList();
    } else if (executor instanceof Result result && createsExecutor(result)) {
      if (evaluator.mentions(
          result.call().frame,
          each -> each.typeName().equals(TransactionTaskDecorator.class.getName()))) {
        return false;
      }
      parts =
          result.call().method.name().equals("delayedExecutor")
              ? List.of()
              : result.call().operands();
    } else {
      return executor instanceof AbstractValue.Instance instance
          ? !instance.proxied()
          : types.isA(executor.typeName(), CONCURRENT + "ForkJoinPool");
    }
    // A wrapper is as good as the executor inside it.
    return parts.stream()
        .filter(part -> types.supertypes(part).contains(EXECUTOR))
        .allMatch(part -> drops(part, depth + 1));
  }

  private static boolean createsExecutor(Result result) {
    MethodRef method = result.call().method;
    if (result.isNew()) {
      return !method.owner().equals(SyncTaskExecutor.class.getName());
    }
    return method.owner().endsWith("Builder")
        || (!method.hasReceiver()
            && !method.result().equals("java.lang.Object")
            && !method.name().matches("directExecutor|newDirect.*"));
  }

  boolean givenTasksMatter(CallSite call) {
    List<String> parameters = call.method.parameters();
    for (int i = 0; i < parameters.size(); i++) {
      String type = parameters.get(i);
      if (isTask(type) && tasksMatter(call.argument(i), type, call)) {
        return true;
      }
    }
    return false;
  }

  private boolean isTask(String type) {
    return type.startsWith("java.util.function.")
        || type.equals("java.util.Collection")
        || type.equals(FORK_JOIN_TASK + "[]")
        || TASKS.stream().anyMatch(task -> types.isA(type, task));
  }

  /** A task may be wrapped, or be one of a collection. One that cannot be read matters. */
  private boolean tasksMatter(List<AbstractValue> given, String type, CallSite at) {
    List<CallSite> tasks = new ArrayList<>();
    boolean unreadable = false;
    for (AbstractValue value : given) {
      if (value instanceof Result made
          && made.call().method.is("java.util.function.Function", "identity")) {
        continue;
      }
      List<CallSite> own = analysis.callbacks.on(value, type, at);
      if (own.isEmpty()) {
        own = new ArrayList<>();
        for (AbstractValue origin : evaluator.withOrigins(List.of(value))) {
          if (origin instanceof Result result && Callbacks.carriesTask(result.call().method)) {
            return false; // The other values are for when there is no transaction.
          }
          for (String task : TASKS) {
            own.addAll(analysis.callbacks.on(origin, task, at));
          }
        }
      }
      unreadable |= own.isEmpty();
      tasks.addAll(own);
    }
    return unreadable || TaskEffects.matter(analysis, tasks);
  }

  /** A subclass of Thread or of ForkJoinTask is its own task. */
  private boolean ownWorkMatters(CallSite call, @Nullable AbstractValue receiver) {
    String name = call.method.name();
    return receiver != null
        && (name.equals("start") || name.equals("fork"))
        && TaskEffects.matter(
            analysis,
            analysis.callbacks.on(receiver, name.equals("fork") ? FORK_JOIN_TASK : RUNNABLE, call));
  }

  /**
   * Whether one of Reactor's operators, or the source of the chain, does something that matters.
   */
  boolean chainMatters(CallSite last) {
    return chainMatters(last, new HashSet<>());
  }

  private boolean chainMatters(CallSite call, Set<CallSite> seen) {
    if (!seen.add(call)) {
      return false;
    } else if (TaskEffects.matter(analysis, List.of(call))) {
      return true;
    }
    for (AbstractValue operand : call.operands()) {
      if (types.supertypes(operand).contains(PUBLISHER)
          && (!(operand instanceof Result result) || chainMatters(result.call(), seen))) {
        return true;
      }
    }
    return false;
  }

  /** A stream runs at its last operation, and is parallel if the latest word on that says so. */
  private boolean parallelStreamMatters(CallSite last) {
    if (types.isA(last.method.result(), STREAM) || last.method.name().equals("close")) {
      return false;
    }
    Set<CallSite> stages = new LinkedHashSet<>();
    if (!isParallel(last, stages)) {
      return false;
    }
    List<CallSite> tasks = new ArrayList<>();
    for (CallSite stage : stages) {
      for (int i = 0; i < stage.method.parameters().size(); i++) {
        String type = stage.method.parameters().get(i);
        for (AbstractValue value : stage.argument(i)) {
          if (value instanceof AbstractValue.Unknown && type.endsWith("Consumer")) {
            return true;
          }
          tasks.addAll(analysis.callbacks.on(value, type, stage));
          if (type.equals("java.util.stream.Collector")) {
            evaluator.withOrigins(List.of(value)).stream()
                .filter(Closure.class::isInstance)
                .forEach(each -> tasks.addAll(analysis.callbacks.on(each, type, stage)));
          }
        }
      }
    }
    return TaskEffects.matter(analysis, tasks);
  }

  /** Adds the stage and those before it. */
  private boolean isParallel(CallSite stage, Set<CallSite> stages) {
    boolean parallel = false;
    if (stages.add(stage)) {
      for (AbstractValue before : stage.receiver()) {
        if (before instanceof Result result && types.isA(result.typeName(), STREAM)) {
          parallel |= isParallel(result.call(), stages);
        }
      }
    }
    String name = stage.method.name();
    return name.equals("parallel")
        || name.equals("parallelStream")
        || (parallel && !name.equals("sequential"));
  }
}
