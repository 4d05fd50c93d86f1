package io.entente.spring.internal.startup;

import io.entente.spring.internal.startup.Value.Instance;
import io.entente.spring.internal.startup.Value.Live;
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
final class Dispatcher {
  private final Types types;
  private final ApplicationCode code;
  private final Frames frames;
  private final Beans beans;
  private final Evaluator evaluator;
  private final Map<Class<?>, List<Object>> fragments = new HashMap<>();

  Dispatcher(Types types, ApplicationCode code, Frames frames, Beans beans, Evaluator evaluator) {
    this.types = types;
    this.code = code;
    this.frames = frames;
    this.beans = beans;
    this.evaluator = evaluator;
  }

  List<Target> targets(Invocation call) {
    List<Target> targets = call.targets;
    if (targets == null) {
      targets = new ArrayList<>(1);
      if (call.method.hasReceiver()) {
        for (Value receiver : call.receiver()) {
          dispatch(call, receiver, targets);
        }
      } else {
        targets.add(withoutReceiver(call));
      }
      call.targets = targets;
    }
    return targets;
  }

  private Target withoutReceiver(Invocation call) {
    Class<?> owner = applicationClass(call.method.owner());
    Value created = call.method.kind() == MethodRef.Kind.NEW ? new Value.Result(call) : null;
    if (owner != null && created != null && call.operands().stream().noneMatch(frames::isTraced)) {
      created = new Instance(owner, false);
    }
    Target body = owner == null ? null : body(call, owner, created, false);
    return body == null ? new Target.Unread(null) : body;
  }

  private void dispatch(Invocation call, Value receiver, List<Target> targets) {
    Class<?> owner = applicationClass(call.method.owner());
    if (receiver instanceof Value.Closure closure
        && closure.lambda().name().equals(call.method.name())) {
      targets.add(new Target.Forward(evaluator.invocation(closure, call::argument)));
    } else if (receiver instanceof Live live) {
      onLive(call, live, targets);
    } else if (receiver instanceof Instance instance) {
      Value self = new Instance(instance.type(), instance.type().isInterface());
      add(body(call, instance.type(), self, instance.proxied()), receiver, targets);
    } else if (receiver instanceof Value.Closure
        || (receiver instanceof Value.Result result && result.isNew())) {
      Class<?> type = applicationClass(receiver.typeName());
      add(type == null ? null : body(call, type, receiver, false), receiver, targets);
    } else if (owner == null || frames.isTraced(receiver)) {
      targets.add(new Target.Unread(receiver));
    } else {
      Class<?> declared = applicationClass(receiver.typeName());
      onAnyOf(
          call, declared != null && owner.isAssignableFrom(declared) ? declared : owner, targets);
    }
  }

  private boolean isCarriedSubmission(Invocation call, Object bean) {
    return bean instanceof Executor
        && bean instanceof Advised
        && call.method.name().matches("execute|submit.*|invoke.*")
        && beans.carries(bean);
  }

  private void onLive(Invocation call, Live receiver, List<Target> targets) {
    Object bean = receiver.object();
    if (!types.supertypes(receiver).contains(call.method.owner()) && !bean.getClass().isArray()) {
      return; // An element of a mixed collection, which this call is not for.
    }
    if (isCarriedSubmission(call, bean)) {
      // Its proxy has wrapped the task, whichever threads its own code then uses.
      targets.add(new Target.Unread(receiver));
      return;
    }
    Object target = Beans.unwrap(bean);
    Class<?> deferred = target instanceof Advised proxy ? proxy.getTargetClass() : null;
    if (deferred != null && code.contains(deferred.getName())) {
      if (beans.isSingleton(receiver)) {
        dispatch(call, new Instance(deferred, true), targets);
      } else {
        onAnyOf(call, deferred, targets);
      }
      return;
    }
    Target body =
        body(call, Beans.userClass(target.getClass()), new Live(target), bean instanceof Advised);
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
  private void addFragments(Invocation call, Class<?> repository, List<Target> targets) {
    for (Object fragment : fragments.computeIfAbsent(repository, this::findFragments)) {
      Target body = body(call, fragment.getClass(), new Live(fragment), true);
      if (body != null) {
        targets.add(body);
      }
    }
  }

  private List<Object> findFragments(Class<?> repository) {
    List<Object> found = new ArrayList<>();
    for (String name : types.supertypes(repository)) {
      Class<?> type = applicationClass(name);
      for (Value bean : type == null ? List.<Value>of() : beans.ofType(type)) {
        if (bean instanceof Live live
            && !Proxy.isProxyClass(Beans.unwrap(live.object()).getClass())
            && !repository.isInstance(live.object())) {
          found.add(Beans.unwrap(live.object()));
        }
      }
    }
    return found;
  }

  /** The object is unknown, so it may be any bean of its type, or else any class of that type. */
  private void onAnyOf(Invocation call, Class<?> type, List<Target> targets) {
    List<Value> candidates = beans.ofType(type);
    if (!candidates.isEmpty()) {
      candidates.forEach(bean -> dispatch(call, bean, targets));
      return;
    }
    Value unknown = new Value.Unknown(type.getName());
    if (type.isSealed()) {
      for (Class<?> permitted : type.getPermittedSubclasses()) {
        onAnyOf(call, permitted, targets);
      }
    }
    Target body = body(call, type, unknown, true);
    if (body != null || !type.isSealed()) {
      add(body, unknown, targets);
    }
  }

  private static void add(@Nullable Target body, Value receiver, List<Target> targets) {
    targets.add(body == null ? new Target.Unread(receiver) : body);
  }

  private @Nullable Target body(
      Invocation call, Class<?> type, @Nullable Value self, boolean proxied) {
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
        : new Target.Body(frames.of(method, self, call.arguments()), type, proxied);
  }

  private @Nullable Class<?> applicationClass(String name) {
    return code.contains(name) ? types.load(name) : null;
  }
}
