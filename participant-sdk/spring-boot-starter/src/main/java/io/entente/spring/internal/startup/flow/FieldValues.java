package io.entente.spring.internal.startup.flow;

import io.entente.spring.internal.startup.bytecode.ApplicationCode;
import io.entente.spring.internal.startup.bytecode.Expression;
import io.entente.spring.internal.startup.bytecode.Expression.FieldRead;
import io.entente.spring.internal.startup.bytecode.KnownTypes;
import io.entente.spring.internal.startup.bytecode.MethodCode;
import io.entente.spring.internal.startup.bytecode.MethodRef;
import io.entente.spring.internal.startup.flow.AbstractValue.Live;
import io.entente.spring.internal.startup.flow.AbstractValue.Result;
import io.entente.spring.internal.startup.flow.AbstractValue.Unknown;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives a field's value: the one that it has now, or else those that its class assigns to it. */
final class FieldValues {
  private static final Set<String> DUBBO_ANNOTATIONS =
      Set.of(
          "org.apache.dubbo.config.annotation.DubboReference",
          "org.apache.dubbo.config.annotation.Reference",
          "com.alibaba.dubbo.config.annotation.Reference");

  private final TypeLookup types;
  private final ApplicationCode code;
  private final CallFrames frames;
  private final LiveBeans beans;
  private final Evaluator evaluator;
  private final Map<List<Object>, List<AbstractValue>> known = new HashMap<>();

  FieldValues(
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

  List<AbstractValue> read(FieldRead read, CallFrame frame) {
    Unknown unknown = new Unknown(read.type());
    if (KnownTypes.isPlainValue(read.type()) || !code.contains(read.owner())) {
      return List.of(unknown);
    }
    List<AbstractValue> values = new ArrayList<>(1);
    Expression source = read.holder();
    for (AbstractValue holder :
        source == null ? List.of(unknown) : evaluator.evaluate(source, frame)) {
      List<Object> key = List.of(holder, read.owner(), read.name());
      List<AbstractValue> found = known.get(key);
      if (found == null) {
        known.put(key, List.of());
        Field field = find(read);
        found = field == null ? List.of() : valuesOf(field, holder);
        known.put(key, found);
      }
      values.addAll(found.isEmpty() ? List.of(unknown) : found);
    }
    return values;
  }

  private @Nullable Field find(FieldRead read) {
    for (String name : types.supertypes(read.owner())) {
      Class<?> type = types.load(name);
      try {
        for (Field field : type == null ? new Field[0] : type.getDeclaredFields()) {
          if (field.getName().equals(read.name())) {
            return field;
          }
        }
      } catch (LinkageError e) {
        return null; // One of its fields has a type that is absent.
      }
    }
    return null;
  }

  private List<AbstractValue> valuesOf(Field field, AbstractValue holder) {
    for (Annotation annotation : field.getDeclaredAnnotations()) {
      if (DUBBO_ANNOTATIONS.contains(annotation.annotationType().getName())) {
        return List.of(new Unknown(KnownTypes.DUBBO_REFERENCE));
      }
    }
    boolean isStatic = Modifier.isStatic(field.getModifiers());
    Object value = null;
    if (isStatic && mayRead(field)) {
      value = get(field, null);
    } else if (holder instanceof Live live && field.getDeclaringClass().isInstance(live.object())) {
      value = get(field, live.object());
    }
    if (value != null && (!hidesItsOrigin(value) || beans.isSingleton(new Live(value)))) {
      return List.of(new Live(value));
    }
    List<AbstractValue> assigned = assigned(field, isStatic ? null : holder);
    return value != null && assigned.stream().allMatch(Unknown.class::isInstance)
        ? List.of(new Live(value))
        : assigned;
  }

  /** A lambda has no class file, a builder has built nothing yet, and a holder may be empty. */
  private boolean hidesItsOrigin(Object value) {
    String type = value.getClass().getName();
    return value.getClass().isHidden()
        || value instanceof ThreadLocal<?>
        || (!code.contains(type) && (type.endsWith("Builder") || value instanceof Supplier<?>));
  }

  /**
   * Reading a static field initializes its class, which may do anything. So it is read only if that
   * has happened or does nothing, or if the bytecode alone would lead to a finding.
   */
  private boolean mayRead(Field field) {
    Class<?> type = field.getDeclaringClass();
    return beans.hasSingletonOf(type)
        || code.inHierarchy(type).stream().noneMatch(method -> method.name.equals("<clinit>"))
        || assigned(field, null).stream()
            .anyMatch(
                value ->
                    value instanceof Result result
                        && !code.contains(result.call().method.owner())
                        && !types.isA(value.typeName(), KnownTypes.COMPLETION_STAGE)
                        && frames.isTraced(value));
  }

  private static @Nullable Object get(Field field, @Nullable Object holder) {
    try {
      return field.trySetAccessible() ? field.get(holder) : null;
    } catch (IllegalAccessException | LinkageError e) {
      return null; // The assignments are judged instead.
    }
  }

  private List<AbstractValue> assigned(Field field, @Nullable AbstractValue holder) {
    Class<?> type = holder == null ? null : types.load(holder.typeName());
    if (type == null || !field.getDeclaringClass().isAssignableFrom(type)) {
      type = field.getDeclaringClass();
    }
    List<CallFrame> writers = new ArrayList<>();
    if (holder instanceof Result created && created.isNew()) {
      addConstructors(created.call(), writers);
    }
    boolean constructed = !writers.isEmpty();
    for (MethodCode method : code.inHierarchy(type)) {
      if (!(constructed && method.isConstructor())
          && method.assignments.stream().anyMatch(each -> each.field().equals(field.getName()))) {
        writers.add(frames.of(method, holder));
      }
    }
    List<AbstractValue> values = new ArrayList<>();
    for (CallFrame writer : writers) {
      for (MethodCode.Assignment assignment : writer.method.assignments) {
        if (assignment.field().equals(field.getName())) {
          values.addAll(evaluator.evaluate(assignment.value(), writer));
        }
      }
    }
    return values;
  }

  /**
   * Adds the constructor that is called, and those that it calls by {@code this} or {@code super}.
   */
  private void addConstructors(CallSite call, List<CallFrame> found) {
    for (Callee callee : evaluator.resolver.targets(call)) {
      if (callee instanceof Callee.Body body) {
        found.add(body.frame());
        for (CallSite next : evaluator.calls(body.frame())) {
          if (next.method.kind() == MethodRef.Kind.SPECIAL && next.method.name().equals("<init>")) {
            addConstructors(next, found);
          }
        }
      }
    }
  }
}
