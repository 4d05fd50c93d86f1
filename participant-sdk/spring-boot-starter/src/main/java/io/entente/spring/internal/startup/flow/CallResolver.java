package io.entente.spring.internal.startup.flow;

import io.entente.spring.internal.startup.bytecode.ApplicationCode;
import io.entente.spring.internal.startup.bytecode.MethodCode;
import io.entente.spring.internal.startup.bytecode.MethodRef;
import io.entente.spring.internal.startup.flow.AbstractValue.Instance;
import io.entente.spring.internal.startup.flow.AbstractValue.Live;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.asm.Opcodes;

/** Finds the code that a call may run. */
public final class CallResolver {
  private final TypeLookup types;
  private final ApplicationCode code;
  private final CallFrames frames;
  private final LiveBeans beans;
  private final Evaluator evaluator;
  private final Map<Class<?>, List<Object>> fragments = new HashMap<>();

  CallResolver(
      TypeLookup types,
      ApplicationCode code,
      CallFrames frames,
      LiveBeans beans,
      Evaluator evaluator) {
    this.types = types;
    this.code = code;
    this.frames = frames;
    this.beans = beans;
    this.evaluator = evaluator;
  }

  public List<Callee> targets(CallSite call) {
    List<Callee> targets = call.targets;
    if (targets == null) {
      targets = new ArrayList<>(1);
      if (call.method.hasReceiver()) {
        for (AbstractValue receiver : call.receiver()) {
          dispatch(call, receiver, targets);
        }
      } else {
        targets.add(withoutReceiver(call));
      }
      call.targets = targets;
    }
    return targets;
  }

  private Callee withoutReceiver(CallSite call) {
    Class<?> owner = applicationClass(call.method.owner());
    AbstractValue created =
        call.method.kind() == MethodRef.Kind.NEW ? new AbstractValue.Result(call) : null;
    if (owner != null && created != null && call.operands().stream().noneMatch(frames::isTraced)) {
      created = new Instance(owner, false);
    }
    Callee body = owner == null ? null : body(call, owner, created, false);
    return body == null ? new Callee.Unread(null) : body;
  }

  private void dispatch(CallSite call, AbstractValue receiver, List<Callee> targets) {
    Class<?> owner = applicationClass(call.method.owner());
    if (receiver instanceof AbstractValue.Closure closure
        && closure.lambda().name().equals(call.method.name())) {
      targets.add(new Callee.Forward(evaluator.invocation(closure, call::argument)));
    } else if (receiver instanceof Live live) {
      onLive(call, live, targets);
    } else if (receiver instanceof Instance instance) {
      AbstractValue self = new Instance(instance.type(), instance.type().isInterface());
      add(body(call, instance.type(), self, instance.proxied()), receiver, targets);
    } else if (receiver instanceof AbstractValue.Closure
        || (receiver instanceof AbstractValue.Result result && result.isNew())) {
      Class<?> type = applicationClass(receiver.typeName());
      add(type == null ? null : body(call, type, receiver, false), receiver, targets);
    } else if (owner == null || frames.isTraced(receiver)) {
      targets.add(new Callee.Unread(receiver));
    } else {
      Class<?> declared = applicationClass(receiver.typeName());
      onAnyOf(
          call, declared != null && owner.isAssignableFrom(declared) ? declared : owner, targets);
    }
  }

  private boolean isCarriedSubmission(CallSite call, Object bean) {
    return bean instanceof Executor
        && bean instanceof Advised
        && call.method.name().matches("execute|submit.*|invoke.*")
        && beans.carries(bean);
  }

  private void onLive(CallSite call, Live receiver, List<Callee> targets) {
    Object bean = receiver.object();
    if (!types.supertypes(receiver).contains(call.method.owner()) && !bean.getClass().isArray()) {
      return; // An element of a mixed collection, which this call is not for.
    }
    if (isCarriedSubmission(call, bean)) {
      // Its proxy has wrapped the task, whichever threads its own code then uses.
      targets.add(new Callee.Unread(receiver));
      return;
    }
    Object target = LiveBeans.unwrap(bean);
    Class<?> deferred = target instanceof Advised proxy ? proxy.getTargetClass() : null;
    if (deferred != null && code.contains(deferred.getName())) {
      if (beans.isSingleton(receiver)) {
        dispatch(call, new Instance(deferred, true), targets);
      } else {
        onAnyOf(call, deferred, targets);
      }
      return;
    }
    Callee body =
        body(
            call,
            LiveBeans.userClass(target.getClass()),
            new Live(target),
            bean instanceof Advised);
    if (body == null && Proxy.isProxyClass(bean.getClass())) {
      // A default method of a repository or a mapper.
      body = body(call, bean.getClass(), receiver, true);
    }
    add(body, receiver, targets);
    if (body == null
        && types.supertypes(receiver).contains("org.springframework.data.repository.Repository")) {
      addFragments(call, bean.getClass(), targets);
    }
  }

  /**
   * Spring Data passes the methods of a repository's own interfaces to beans that implement them.
   */
  private void addFragments(CallSite call, Class<?> repository, List<Callee> targets) {
    for (Object fragment : fragments.computeIfAbsent(repository, this::findFragments)) {
      Callee body = body(call, fragment.getClass(), new Live(fragment), true);
      if (body != null) {
        targets.add(body);
      }
    }
  }

  private List<Object> findFragments(Class<?> repository) {
    List<Object> found = new ArrayList<>();
    for (String name : types.supertypes(repository)) {
      Class<?> type = applicationClass(name);
      for (AbstractValue bean : type == null ? List.<AbstractValue>of() : beans.ofType(type)) {
        if (bean instanceof Live live
            && !Proxy.isProxyClass(LiveBeans.unwrap(live.object()).getClass())
            && !repository.isInstance(live.object())) {
          found.add(LiveBeans.unwrap(live.object()));
        }
      }
    }
    return found;
  }

  /** The object is unknown, so it may be any bean of its type, or else any class of that type. */
  private void onAnyOf(CallSite call, Class<?> type, List<Callee> targets) {
    List<AbstractValue> candidates = beans.ofType(type);
    if (!candidates.isEmpty()) {
      candidates.forEach(bean -> dispatch(call, bean, targets));
      return;
    }
    AbstractValue unknown = new AbstractValue.Unknown(type.getName());
    if (type.isSealed()) {
      for (Class<?> permitted : type.getPermittedSubclasses()) {
        onAnyOf(call, permitted, targets);
      }
    }
    Callee body = body(call, type, unknown, true);
    if (body != null || !type.isSealed()) {
      add(body, unknown, targets);
    }
  }

  private static void add(@Nullable Callee body, AbstractValue receiver, List<Callee> targets) {
    targets.add(body == null ? new Callee.Unread(receiver) : body);
  }

  private @Nullable Callee body(
      CallSite call, Class<?> type, @Nullable AbstractValue self, boolean proxied) {
    MethodRef called = call.method;
    Class<?> owner = applicationClass(called.owner());
    MethodCode method = null;
    if (called.kind() != MethodRef.Kind.VIRTUAL) {
      method = owner == null ? null : code.resolve(owner, called.name(), called.descriptor());
    } else {
      if (owner != null) {
        method = code.declared(owner, called.name(), called.descriptor());
      }
      if (method == null || !method.has(Opcodes.ACC_PRIVATE)) {
        method = code.resolve(type, called.name(), called.descriptor());
      }
    }
    return method == null
        ? null
        : new Callee.Body(frames.of(method, self, call.arguments()), type, proxied);
  }

  private @Nullable Class<?> applicationClass(String name) {
    return code.contains(name) ? types.load(name) : null;
  }
}
