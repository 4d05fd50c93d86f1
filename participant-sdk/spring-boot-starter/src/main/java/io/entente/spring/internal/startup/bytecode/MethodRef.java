package io.entente.spring.internal.startup.bytecode;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.asm.Type;

/**
 * A method as a call names it, with the names of its parameter types and its result type.
 *
 * @param onlyData whether it is one of the JDK's methods that move data and call nothing back
 */
public record MethodRef(
    Kind kind,
    String owner,
    String name,
    String descriptor,
    List<String> parameters,
    String result,
    boolean onlyData) {
  private static final Pattern DATA_TYPES =
      Pattern.compile(
          "java\\.(util\\.(?!Timer)\\w+(\\$Entry)?|time\\..*|lang\\.(Object|Record|Enum|\\w*Exception))");

  private static final Set<String> ADD_ELEMENT = Set.of("add", "addAll", "put", "offer", "set");

  /** How the method is called. */
  public enum Kind {
    STATIC,
    VIRTUAL,
    /** Without a look at the receiver's class, as in {@code super.m()}. */
    SPECIAL,
    /** A constructor, whose result is the new object. */
    NEW
  }

  public static MethodRef of(Kind kind, String owner, String name, String descriptor) {
    List<String> parameters = new ArrayList<>();
    for (Type parameter : Type.getArgumentTypes(descriptor)) {
      parameters.add(parameter.getClassName());
    }
    String result = kind == Kind.NEW ? owner : Type.getReturnType(descriptor).getClassName();
    boolean onlyData =
        owner.startsWith("java.")
            && DATA_TYPES.matcher(owner).matches()
            && !descriptor.contains("java/util/function/")
            && !descriptor.contains("Comparator");
    return new MethodRef(kind, owner, name, descriptor, parameters, result, onlyData);
  }

  public boolean hasReceiver() {
    return kind == Kind.VIRTUAL || kind == Kind.SPECIAL;
  }

  /** Whether it puts an element into one of the JDK's collections or holders. */
  public boolean addsElement() {
    return hasReceiver() && ADD_ELEMENT.contains(name) && owner.startsWith("java.");
  }

  public boolean is(String type, String method) {
    return name.equals(method) && owner.equals(type);
  }

  @Override
  public String toString() {
    String type = owner.substring(owner.lastIndexOf('.') + 1).replace('$', '.');
    return name.equals("<init>") ? "new " + type : type + "." + name;
  }
}
