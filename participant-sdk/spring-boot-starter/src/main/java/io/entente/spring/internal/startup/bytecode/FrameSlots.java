package io.entente.spring.internal.startup.bytecode;

import io.entente.spring.internal.startup.bytecode.Expression.Either;
import io.entente.spring.internal.startup.bytecode.Expression.None;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** The local variables and the operand stack at one point. A long or a double takes two slots. */
final class FrameSlots {
  private final List<Expression> locals;
  private final List<Expression> stack;

  FrameSlots() {
    this(List.of(), List.of());
  }

  private FrameSlots(List<Expression> locals, List<Expression> stack) {
    this.locals = new ArrayList<>(locals);
    this.stack = new ArrayList<>(stack);
  }

  FrameSlots copy() {
    return new FrameSlots(locals, stack);
  }

  /** As an exception handler finds them. */
  FrameSlots caught() {
    return new FrameSlots(locals, List.of(new Expression.Untraced("java.lang.Throwable")));
  }

  Expression load(int index) {
    return index < locals.size() ? locals.get(index) : None.INSTANCE;
  }

  void store(int index, Expression value) {
    while (locals.size() <= index) {
      locals.add(None.INSTANCE);
    }
    locals.set(index, value);
  }

  void push(Expression value) {
    stack.add(value);
  }

  /** Pushes a value of this type, which for void is nothing. */
  void push(String type, Expression value) {
    switch (type) {
      case "void" -> {}
      case "long", "double" -> change(0, 2);
      case "boolean", "byte", "char", "short", "int", "float" -> change(0, 1);
      default -> push(value);
    }
  }

  Expression pop() {
    return stack.isEmpty() ? None.INSTANCE : stack.remove(stack.size() - 1);
  }

  Expression pop(String type) {
    if (type.equals("long") || type.equals("double")) {
      pop();
    }
    return pop();
  }

  /** Drops some slots, and pushes some that hold primitives. */
  void change(int popped, int pushed) {
    for (int i = 0; i < popped; i++) {
      pop();
    }
    for (int i = 0; i < pushed; i++) {
      push(None.INSTANCE);
    }
  }

  /** Copies the top slots to below the {@code skipped} that follow them. */
  void duplicate(int count, int skipped) {
    int size = stack.size();
    if (size >= count + skipped) {
      stack.addAll(size - count - skipped, List.copyOf(stack.subList(size - count, size)));
    }
  }

  @SuppressWarnings("ReferenceEquality")
  void replace(Expression old, Expression value) {
    stack.replaceAll(each -> each == old ? value : each);
    locals.replaceAll(each -> each == old ? value : each);
  }

  /** Adds what another way to this point may have left in the slots. */
  FrameSlots merge(FrameSlots other) {
    for (int i = 0; i < other.locals.size(); i++) {
      store(i, either(load(i), other.load(i)));
    }
    for (int i = 0; i < Math.min(stack.size(), other.stack.size()); i++) {
      stack.set(i, either(stack.get(i), other.stack.get(i)));
    }
    return this;
  }

  @SuppressWarnings("ReferenceEquality")
  private static Expression either(Expression one, Expression other) {
    if (one == other || other == None.INSTANCE) {
      return one;
    } else if (one == None.INSTANCE) {
      return other;
    }
    List<Expression> choices = new ArrayList<>(choices(one));
    Set<Expression> known = Collections.newSetFromMap(new IdentityHashMap<>());
    known.addAll(choices);
    for (Expression choice : choices(other)) {
      if (known.add(choice)) {
        choices.add(choice);
      }
    }
    return new Either(choices);
  }

  private static List<Expression> choices(Expression value) {
    return value instanceof Either either ? either.choices() : List.of(value);
  }
}
