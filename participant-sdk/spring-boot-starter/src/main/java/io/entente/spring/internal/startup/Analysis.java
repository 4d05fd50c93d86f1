package io.entente.spring.internal.startup;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Type;

/** The parts of one run of the check. They keep what they have read, and belong to one thread. */
final class Analysis {
  final Types types;
  final ApplicationCode code;
  final Beans beans;
  final AnnotationReader annotations;
  final Frames frames;
  final Evaluator evaluator;
  final Callbacks callbacks;
  final HttpClients http;
  final UncoveredWrites writes;

  Analysis(
      BeanIndex index,
      Beans beans,
      AnnotationReader annotations,
      ClassFiles files,
      @Nullable ClassLoader loader) {
    this.beans = beans;
    types = new Types(loader);
    code = new ApplicationCode(new ApplicationPackages(index.packages(), loader), files);
    this.annotations = annotations;
    frames = new Frames(types, code);
    evaluator = new Evaluator(types, code, frames, beans, annotations);
    callbacks =
        new Callbacks(types, code, evaluator, new EventListeners(types, beans, index.listeners()));
    http = new HttpClients(types, code, beans, evaluator);
    writes = new UncoveredWrites(types);
  }

  /** A bean's method as its proxy calls it, or null if its code cannot be read. */
  Target.@Nullable Body entry(Class<?> type, Method method, Value self) {
    MethodCode found = code.resolve(type, method.getName(), Type.getMethodDescriptor(method));
    return found == null ? null : new Target.Body(frames.of(found, self), type, true);
  }

  <S> CallWalk<S> newWalk(CallWalk.Visitor<S> visitor) {
    return new CallWalk<>(evaluator, callbacks, visitor);
  }
}
