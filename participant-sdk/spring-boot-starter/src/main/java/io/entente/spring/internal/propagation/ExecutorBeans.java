package io.entente.spring.internal.propagation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.entente.spring.TransactionTaskDecorator;
import io.entente.spring.internal.advice.InterceptedCall;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.SingletonTargetSource;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ConcurrentTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.ClassUtils;

/** Has each executor that is a bean carry transactions to the tasks that they give it. */
public final class ExecutorBeans implements BeanPostProcessor, CarrierRecognizer {
  private final CurrentTransaction current;
  private final ConfigurableListableBeanFactory beans;
  private final MethodInterceptor submissions = this::submit;

  /** The class of a pool's proxy. No subclass can be defined in the JDK's own packages. */
  public static class Pool extends ThreadPoolExecutor {
    public Pool() {
      super(0, 1, 0, TimeUnit.SECONDS, new SynchronousQueue<>());
    }
  }

  /** The same for a scheduled pool. */
  public static class ScheduledPool extends ScheduledThreadPoolExecutor {
    public ScheduledPool() {
      super(0);
    }
  }

  public ExecutorBeans(CurrentTransaction current, ConfigurableListableBeanFactory beans) {
    this.current = current;
    this.beans = beans;
  }

  /** An executor takes one decorator, so the application's own goes around this one. */
  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (takesDecorator(bean) && !carries(bean)) {
      TaskDecorator both =
          new Carrying(current, requireNonNullElse(decoratorOf(bean), task -> task));
      if (bean instanceof ThreadPoolTaskExecutor pool) {
        pool.setTaskDecorator(both);
        dropRejectedTasks(pool);
      } else {
        ((SimpleAsyncTaskExecutor) bean).setTaskDecorator(both);
      }
    }
    return bean;
  }

  /** A caller that catches a rejection may still commit, so the commit must not wait. */
  private static void dropRejectedTasks(ThreadPoolTaskExecutor pool) {
    var own = (RejectedExecutionHandler) requireNonNull(fieldOf(pool, "rejectedExecutionHandler"));
    pool.setRejectedExecutionHandler(
        (task, executor) -> {
          try {
            own.rejectedExecution(task, executor);
          } catch (RuntimeException e) {
            if (task instanceof Queued queued) {
              queued.carried.drop();
            }
            throw e;
          }
        });
  }

  /** A scheduler would decorate the tasks that it runs later too, and the commit would wait. */
  private static boolean takesDecorator(Object bean) {
    return (bean instanceof ThreadPoolTaskExecutor || bean instanceof SimpleAsyncTaskExecutor)
        && !(bean instanceof TaskScheduler)
        && !(bean instanceof Advised)
        && !rejectsWithNoHandler(bean);
  }

  /** Only a proxy can see such a rejection. */
  private static boolean rejectsWithNoHandler(Object bean) {
    return bean instanceof SimpleAsyncTaskExecutor
        && Boolean.TRUE.equals(fieldOf(bean, "rejectTasksWhenLimitReached"));
  }

  private static @Nullable Object fieldOf(Object owner, String name) {
    return new DirectFieldAccessor(owner).getPropertyValue(name);
  }

  private static @Nullable TaskDecorator decoratorOf(Object executor) {
    return (TaskDecorator) fieldOf(executor, "taskDecorator");
  }

  private record Carrying(CurrentTransaction current, TaskDecorator own) implements TaskDecorator {
    @Override
    public Runnable decorate(Runnable task) {
      CarriedTask.Source source = current.source();
      if (source == null) {
        return own.decorate(task);
      }
      CarriedTask carried = source.newTask();
      return new Queued(own.decorate(carried.wrap(task)), carried);
    }
  }

  private record Queued(Runnable task, CarriedTask carried) implements Runnable {
    @Override
    public void run() {
      task.run();
    }
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (!(bean instanceof Executor) || carries(bean)) {
      return bean;
    }
    Class<?> subclassed = classToExtend(bean);
    if (subclassed == null && !isDeclaredAsExecutorInterface(name)) {
      return bean;
    }
    ProxyFactory factory = new ProxyFactory();
    factory.setTargetSource(
        new SingletonTargetSource(bean) {
          @Override
          public Class<?> getTargetClass() {
            return requireNonNullElse(subclassed, bean.getClass());
          }
        });
    factory.setProxyTargetClass(subclassed != null);
    if (subclassed == null) {
      factory.setInterfaces(ClassUtils.getAllInterfaces(bean));
    }
    factory.addAdvice(submissions);
    return factory.getProxy(beans.getBeanClassLoader());
  }

  /** Null if a subclass cannot stand for it. */
  private static @Nullable Class<?> classToExtend(Object bean) {
    Class<?> type = bean.getClass();
    if (type == ThreadPoolExecutor.class) {
      return Pool.class;
    } else if (type == ScheduledThreadPoolExecutor.class) {
      return ScheduledPool.class;
    }
    boolean pool =
        bean instanceof ThreadPoolExecutor
            || bean instanceof ConcurrentTaskExecutor
            || rejectsWithNoHandler(bean);
    return pool && !Modifier.isFinal(type.getModifiers()) && !type.getModule().isNamed()
        ? type
        : null;
  }

  /** Something else that also executes, such as an event loop, must keep its identity. */
  private boolean isDeclaredAsExecutorInterface(String name) {
    Class<?> declared =
        beans.containsBeanDefinition(name)
            ? beans.getMergedBeanDefinition(name).getResolvableType().toClass()
            : Object.class;
    return declared.isInterface()
        && Executor.class.isAssignableFrom(declared)
        && !declared.getName().startsWith("io.netty.");
  }

  private @Nullable Object submit(MethodInvocation call) throws Throwable {
    CarriedTask.Source source = current.source();
    String name = call.getMethod().getName();
    Object[] arguments = call.getArguments();
    if (source == null
        || arguments.length == 0
        || !(name.equals("execute") || name.startsWith("submit") || name.startsWith("invoke"))) {
      return call.proceed();
    }
    Class<?> given = call.getMethod().getParameterTypes()[0];
    if (given == Runnable.class || given == Callable.class) {
      CarriedTask task = source.newTask();
      arguments[0] =
          given == Runnable.class
              ? task.wrap((Runnable) arguments[0])
              : task.wrap((Callable<?>) arguments[0]);
      return task.submit(call.getMethod().getReturnType(), () -> InterceptedCall.of(call));
    } else if (given == Collection.class) {
      // The caller waits for these, and those that it gives up may never start.
      arguments[0] =
          ((Collection<?>) arguments[0])
              .stream()
                  .<Callable<?>>map(task -> () -> source.newTask().wrap((Callable<?>) task).call())
                  .toList();
    }
    return call.proceed();
  }

  @Override
  public boolean carries(Object candidate) {
    if (candidate instanceof Advised proxy) {
      Object target = AopProxyUtils.getSingletonTarget(proxy);
      return proxy.indexOf(submissions) >= 0 || (target != null && carries(target));
    }
    return takesDecorator(candidate) && includesOurs(decoratorOf(candidate));
  }

  private boolean includesOurs(@Nullable Object given) {
    if (given instanceof CompositeTaskDecorator
        && fieldOf(given, "taskDecorators") instanceof Collection<?> parts) {
      return parts.stream().anyMatch(this::includesOurs);
    }
    return given instanceof Carrying || given instanceof TransactionTaskDecorator;
  }
}
