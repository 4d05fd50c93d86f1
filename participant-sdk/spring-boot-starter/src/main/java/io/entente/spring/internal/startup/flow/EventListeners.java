package io.entente.spring.internal.startup.flow;

import io.entente.spring.internal.startup.bytecode.MethodRef;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Type;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;

/** The application's listeners that run when an event is published, or before the commit. */
public final class EventListeners {
  private final TypeLookup types;
  private final LiveBeans beans;
  private final List<Listener> listeners;

  /** A method of the named bean, and the types of event that it hears. */
  public record Listener(String bean, MethodRef method, List<Class<?>> events) {}

  public EventListeners(TypeLookup types, LiveBeans beans, List<Listener> listeners) {
    this.beans = beans;
    this.listeners = listeners;
    this.types = types;
  }

  /** Gives null if the method is no such listener. */
  public static @Nullable Listener listener(String bean, MethodAnnotations annotations) {
    Method method = annotations.method();
    if (method == null) {
      return null;
    }
    MergedAnnotation<?> listens = annotations.get(EventListener.class);
    MergedAnnotation<?> waits = annotations.get(TransactionalEventListener.class);
    boolean implemented =
        method.getName().equals("onApplicationEvent")
            && ApplicationListener.class.isAssignableFrom(method.getDeclaringClass());
    if ((listens == null && !implemented)
        || (waits != null
            && waits.getEnum("phase", TransactionPhase.class) != TransactionPhase.BEFORE_COMMIT)) {
      return null;
    }
    Class<?>[] named = listens == null ? new Class<?>[0] : listens.getClassArray("classes");
    return new Listener(
        bean,
        MethodRef.of(
            MethodRef.Kind.VIRTUAL,
            method.getDeclaringClass().getName(),
            method.getName(),
            Type.getMethodDescriptor(method)),
        List.of(named.length > 0 ? named : method.getParameterTypes()));
  }

  List<CallSite> calledBy(CallSite publish) {
    List<CallSite> calls = new ArrayList<>();
    for (AbstractValue event : publish.argument(0)) {
      Set<String> eventTypes = types.supertypes(event);
      for (Listener listener : listeners) {
        if (listener.events.stream().anyMatch(type -> eventTypes.contains(type.getName()))) {
          calls.add(publish.callback(listener.method, beans.value(listener.bean)));
        }
      }
    }
    return calls;
  }
}
