package io.entente.spring.internal.startup.bytecode;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Opcodes;
import org.springframework.util.ClassUtils;

/** What one method does with references. {@link MethodReader} fills the lists. */
public final class MethodCode {
  public final Class<?> owner;
  public final String name;
  public final String descriptor;
  public final @Nullable String file;
  public final List<Expression.Call> calls = new ArrayList<>();

  /** The calls that a search has to look at. The others matter only for their results. */
  public final List<Expression.Call> steps = new ArrayList<>();

  public final List<Expression.Lambda> lambdas = new ArrayList<>();
  public final List<Expression> results = new ArrayList<>();
  public final List<Assignment> assignments = new ArrayList<>();

  /** The futures that a statement discards. */
  final List<Expression.Call> discarded = new ArrayList<>(0);

  /** The futures and the arrays that are put into a variable. */
  final List<Expression.Call> stored = new ArrayList<>(0);

  private final int access;

  /** A value that the method stores in a field. */
  public record Assignment(String field, Expression value) {}

  MethodCode(Class<?> owner, int access, String name, String descriptor, @Nullable String file) {
    this.owner = owner;
    this.access = access;
    this.name = name;
    this.descriptor = descriptor;
    this.file = file;
  }

  public boolean has(int flags) {
    return (access & flags) != 0;
  }

  public boolean discards(Expression.Call call) {
    return holds(discarded, call);
  }

  public boolean stores(Expression.Call call) {
    return holds(stored, call);
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean holds(List<Expression.Call> calls, Expression.Call call) {
    return !calls.isEmpty() && calls.stream().anyMatch(each -> each == call);
  }

  public boolean isStatic() {
    return has(Opcodes.ACC_STATIC);
  }

  public boolean isConstructor() {
    return name.equals("<init>");
  }

  /** The name in the source. For a lambda's body, that is the name of the method around it. */
  String sourceName() {
    return name.startsWith("lambda$") ? name.split("\\$", -1)[1] : name;
  }

  @Override
  public String toString() {
    String type = owner.isAnonymousClass() ? ClassUtils.getShortName(owner) : owner.getSimpleName();
    return isConstructor() || sourceName().equals("new")
        ? "new " + type
        : type + "." + sourceName();
  }
}
