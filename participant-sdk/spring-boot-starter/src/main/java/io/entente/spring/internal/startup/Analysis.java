package io.entente.spring.internal.startup;

import io.entente.spring.internal.startup.bytecode.ApplicationCode;
import io.entente.spring.internal.startup.bytecode.ApplicationPackages;
import io.entente.spring.internal.startup.bytecode.ClassFiles;
import io.entente.spring.internal.startup.bytecode.MethodCode;
import io.entente.spring.internal.startup.flow.AbstractValue;
import io.entente.spring.internal.startup.flow.AnnotationReader;
import io.entente.spring.internal.startup.flow.CallFrames;
import io.entente.spring.internal.startup.flow.CallWalk;
import io.entente.spring.internal.startup.flow.Callbacks;
import io.entente.spring.internal.startup.flow.Callee;
import io.entente.spring.internal.startup.flow.Evaluator;
import io.entente.spring.internal.startup.flow.EventListeners;
import io.entente.spring.internal.startup.flow.LiveBeans;
import io.entente.spring.internal.startup.flow.TypeLookup;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Type;

/** The parts of one run of the check. They keep what they have read, and belong to one thread. */
final class Analysis {
  final TypeLookup types;
  final ApplicationCode code;
  final LiveBeans beans;
  final AnnotationReader annotations;
  final CallFrames frames;
  final Evaluator evaluator;
  final Callbacks callbacks;
  final HttpClients http;
  final UncoveredWrites writes;

  Analysis(
      BeanIndex index,
      LiveBeans beans,
      AnnotationReader annotations,
      ClassFiles files,
      @Nullable ClassLoader loader) {
    this.beans = beans;
    types = new TypeLookup(loader);
    code = new ApplicationCode(new ApplicationPackages(index.packages(), loader), files);
    this.annotations = annotations;
    frames = new CallFrames(types, code);
    evaluator = new Evaluator(types, code, frames, beans, annotations);
    callbacks =
        new Callbacks(types, code, evaluator, new EventListeners(types, beans, index.listeners()));
    http = new HttpClients(types, code, beans, evaluator);
    writes = new UncoveredWrites(types);
  }

  /** A bean's method as its proxy calls it, or null if its code cannot be read. */
  Callee.@Nullable Body entry(Class<?> type, Method method, AbstractValue self) {
    MethodCode found = code.resolve(type, method.getName(), Type.getMethodDescriptor(method));
    return found == null ? null : new Callee.Body(frames.of(found, self), type, true);
  }

  <S> CallWalk<S> newWalk(CallWalk.Visitor<S> visitor) {
    return new CallWalk<>(evaluator, callbacks, visitor);
  }
}
