package io.entente.spring.internal.handlers;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.internal.Text;
import io.entente.sdk.Action;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.Step;
import io.entente.sdk.Tcc;
import io.entente.sdk.Transaction;
import io.entente.sdk.internal.payload.PayloadException;
import io.entente.spring.internal.advice.BeanMethod;
import io.entente.spring.internal.advice.InterceptedCall;
import io.entente.spring.internal.advice.RuntimeTypeToken;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.AopUtils;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.util.ReflectionUtils;

/**
 * A bean's plain methods as a handler. As an interceptor, it turns a call to the first into a
 * branch.
 */
final class MethodHandler implements Tcc<@Nullable Object, @Nullable Object> {
  final Resource<@Nullable Object, @Nullable Object> resource;
  private final Object bean;
  private final BeanMethod beanMethod;
  private final HandlerDeclaration declared;
  private final HandlerRules rules;
  private final HandlerInputs inputs;
  private final String stem;
  private final Method forward;
  private final @Nullable Method confirm;
  private final @Nullable Method undo;

  /** The direct call that is on its way through the barrier. */
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<@Nullable DirectCall> direct = new ThreadLocal<>();

  /** Set while a call from the coordinator is on its way through the proxy. */
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<@Nullable Boolean> served = new ThreadLocal<>();

  private static final class DirectCall {
    final ProxyMethodInvocation rest;
    @Nullable Exception thrown;

    DirectCall(ProxyMethodInvocation rest) {
      this.rest = rest;
    }
  }

  MethodHandler(
      Object bean,
      BeanMethod beanMethod,
      HandlerDeclaration declared,
      HandlerRules rules,
      ObjectMapper mapper) {
    this.rules = rules;
    this.bean = bean;
    this.beanMethod = beanMethod;
    this.declared = declared;
    inputs = new HandlerInputs(beanMethod, mapper);
    stem = beanMethod.method().getName().replaceAll("\\W", "_");
    forward = invocable(beanMethod);
    confirm = declared.confirm() == null ? null : invocable(later("confirm", declared.confirm()));
    undo = declared.undo() == null ? null : invocable(undoing(declared.undo()));
    resource =
        Resource.of(
            declared.resource(),
            new RuntimeTypeToken(inputs.type()),
            new RuntimeTypeToken(beanMethod.result(mapper)));
  }

  private BeanMethod undoing(String name) {
    BeanMethod found = later(declared.confirm() == null ? "compensate" : "cancel", name);
    if (declared.outsideEffects() && inputs.needsResult(found)) {
      throw found.wrong(
          "may get no result, since there are outside effects; take it as a type that can be null");
    } else if (name.equals(declared.confirm())) {
      throw found.wrong("is named as both confirm and cancel; give each its own method");
    }
    return found;
  }

  private BeanMethod later(String phase, String name) {
    List<BeanMethod> named =
        BeanMethod.all(beanMethod.type()).stream()
            .filter(each -> each.method().getName().equals(name) && !each.equals(beanMethod))
            .toList();
    List<BeanMethod> fitting = named.stream().filter(inputs::fit).toList();
    if (named.isEmpty()) {
      throw beanMethod.wrong(
          "has no "
              + phase
              + " method "
              + Text.quote(name)
              + "; add one that takes "
              + inputs.describe()
              + ", or name another with "
              + phase
              + " = \"...\"");
    } else if (fitting.isEmpty()) {
      throw named
          .get(0)
          .wrong(
              "has the wrong parameters for the "
                  + phase
                  + " method of "
                  + beanMethod
                  + "; make it take "
                  + inputs.describe());
    } else if (fitting.size() > 1) {
      throw fitting.get(0).wrong("has several overloads that fit " + beanMethod + "; keep one");
    }
    BeanMethod found = fitting.get(0);
    if (found.method().getReturnType() != void.class) {
      throw found.wrong(
          "returns a value that nobody reads; make it void, and throw to have it tried again");
    }
    return found;
  }

  private Method invocable(BeanMethod method) {
    method.requireProxy();
    rules.requireBehindBarrier(method);
    if (!method.equals(beanMethod) || declared.undo() == null) {
      rules.requireUnguarded(method);
    }
    Method found = AopUtils.selectInvocableMethod(method.method(), bean.getClass());
    ReflectionUtils.makeAccessible(found);
    return found;
  }

  @SuppressWarnings("NullAway") // It does not see that these type arguments may be null.
  void serveOn(Entente client, Barrier barrier) {
    if (confirm != null) {
      client.serve(resource, this, barrier);
    } else if (undo != null) {
      client.serve(resource, new AsStep(this), barrier);
    } else {
      client.serve(resource, new AsAction(this), barrier);
    }
  }

  /** Stands between the proxy and the method. The caller gets the method's own exception. */
  @SuppressWarnings("NullAway") // It does not see that these type arguments may be null.
  @Nullable Object intercept(Entente client, MethodInvocation call) throws Throwable {
    if (served.get() != null) {
      served.remove();
      return call.proceed();
    }
    Transaction tx =
        client
            .currentTransaction()
            .orElseThrow(
                () ->
                    new IllegalTransactionStateException(
                        beanMethod
                            + " was called outside a global transaction, so nothing would finish or"
                            + " undo it; call it from @GlobalTransactional, or open the request's"
                            + " path with entente.http.join-paths"));
    DirectCall own = new DirectCall((ProxyMethodInvocation) call);
    direct.set(own);
    try {
      // A durable body outlasts a method's name.
      return tx.callLocal(
          tx.nextName(tx.durable().isPresent() ? resource.name() : stem),
          resource,
          inputs.pack(call.getArguments()));
    } catch (RolledBackException e) {
      throw requireNonNullElse(own.thrown, e);
    } catch (PayloadException e) {
      tx.setRollbackOnly(e);
      throw new IllegalArgumentException(
          "cannot write the arguments of " + beanMethod + " as JSON: " + Text.cause(e), e);
    } finally {
      direct.remove();
    }
  }

  @Override
  @SuppressWarnings("NullAway") // It does not see that these type arguments may be null.
  public @Nullable Object reserve(Branch branch, @Nullable Object input) throws Exception {
    @Nullable Object[] arguments = inputs.unpack(beanMethod.method(), branch, input, null);
    DirectCall own = direct.get();
    try {
      if (own != null) {
        return InterceptedCall.of(own.rest.invocableClone(arguments));
      }
      served.set(true);
      return invoke(forward, arguments);
    } catch (Exception e) {
      if (own != null) {
        own.thrown = e;
      }
      throw e;
    } finally {
      served.remove();
    }
  }

  @Override
  public void confirm(Branch branch, @Nullable Object input, @Nullable Object result)
      throws Exception {
    invoke(requireNonNull(confirm), inputs.unpack(confirm, branch, input, result));
  }

  @Override
  public void cancel(Branch branch, @Nullable Object input, @Nullable Object result)
      throws Exception {
    invoke(requireNonNull(undo), inputs.unpack(undo, branch, input, result));
  }

  @Override
  public boolean hasOutsideEffects() {
    return declared.outsideEffects();
  }

  @Override
  public boolean allowsGroupCommit() {
    return declared.groupCommit();
  }

  private @Nullable Object invoke(Method method, @Nullable Object[] arguments) throws Exception {
    try {
      return method.invoke(bean, arguments);
    } catch (InvocationTargetException e) {
      ReflectionUtils.rethrowException(e.getTargetException());
      throw e;
    }
  }

  private static class AsAction implements Action<@Nullable Object, @Nullable Object> {
    final MethodHandler methods;

    AsAction(MethodHandler methods) {
      this.methods = methods;
    }

    @Override
    @SuppressWarnings("NullAway") // It does not see that these type arguments may be null.
    public @Nullable Object run(Branch branch, @Nullable Object input) throws Exception {
      return methods.reserve(branch, input);
    }

    @Override
    public boolean allowsGroupCommit() {
      return methods.allowsGroupCommit();
    }
  }

  private static final class AsStep extends AsAction
      implements Step<@Nullable Object, @Nullable Object> {
    AsStep(MethodHandler methods) {
      super(methods);
    }

    @Override
    public void compensate(Branch branch, @Nullable Object input, @Nullable Object result)
        throws Exception {
      methods.cancel(branch, input, result);
    }

    @Override
    public boolean hasOutsideEffects() {
      return methods.hasOutsideEffects();
    }
  }
}
