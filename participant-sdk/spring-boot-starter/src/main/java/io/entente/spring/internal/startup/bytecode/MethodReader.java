package io.entente.spring.internal.startup.bytecode;

import io.entente.spring.internal.startup.bytecode.Expression.Call;
import io.entente.spring.internal.startup.bytecode.Expression.None;
import io.entente.spring.internal.startup.bytecode.Expression.Untraced;
import io.entente.spring.internal.startup.bytecode.MethodRef.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * Turns a method's bytecode into expressions, in one pass. Branches are merged where they meet. A
 * loop is read as if it ran at most once.
 */
public final class MethodReader extends MethodVisitor {
  /** Arrays are read as collections of this type, so that one rule covers both. */
  public static final String ARRAY = "java.util.List";

  private static final MethodRef NEW_ARRAY = MethodRef.of(Kind.NEW, ARRAY, "<init>", "()V");
  private static final MethodRef GET =
      MethodRef.of(Kind.VIRTUAL, ARRAY, "get", "()Ljava/lang/Object;");
  private static final MethodRef ADD =
      MethodRef.of(Kind.VIRTUAL, ARRAY, "add", "(Ljava/lang/Object;)V");

  /** The slots that each conversion and comparison pops and pushes, from I2L to DCMPG. */
  private static final String CONVERSIONS =
      "12 11 12 21 21 22 11 12 12 21 22 21 11 11 11 41 21 21 41 41";

  private final MethodCode code;
  private final MethodRefs methods;
  private final Map<Label, FrameSlots> jumps = new HashMap<>();
  private final Map<Label, List<Label>> handlers = new HashMap<>();

  /** For each label that has been passed, how many came before it. */
  private final Map<Label, Integer> passed = new HashMap<>();

  /** For each target of a jump, how many labels had been passed at its first jump. */
  private final Map<Label, Integer> awaited = new HashMap<>();

  private FrameSlots slots = new FrameSlots();
  private boolean fallsThrough = true;
  private int line;

  MethodReader(MethodCode code, MethodRefs methods) {
    super(SpringAsmInfo.ASM_VERSION);
    this.methods = methods;
    this.code = code;
    int slot = 0;
    int index = 0;
    if (!code.isStatic()) {
      slots.store(slot++, new Expression.Argument(index++, code.owner.getName()));
    }
    for (String type : signature(code.descriptor).parameters()) {
      slots.store(slot, new Expression.Argument(index++, type));
      slot += type.equals("long") || type.equals("double") ? 2 : 1;
    }
  }

  @Override
  public void visitLineNumber(int number, Label start) {
    line = number;
  }

  @Override
  public void visitTryCatchBlock(Label start, Label end, Label handler, @Nullable String type) {
    handlers.computeIfAbsent(start, label -> new ArrayList<>()).add(handler);
    handlers.computeIfAbsent(end, label -> new ArrayList<>()).add(handler);
  }

  @Override
  public void visitLabel(Label label) {
    passed.put(label, passed.size());
    FrameSlots jumped = jumps.remove(label);
    if (jumped != null) {
      slots = fallsThrough ? slots.merge(jumped) : jumped;
    }
    // Without a jump, this is the body of a loop whose condition comes last.
    fallsThrough = true;
    for (Label handler : handlers.getOrDefault(label, List.of())) {
      jumps.merge(handler, slots.caught(), FrameSlots::merge);
    }
  }

  @Override
  public void visitJumpInsn(int opcode, Label label) {
    if (opcode == Opcodes.GOTO) {
      fallsThrough = false;
    } else {
      slots.change(opcode >= Opcodes.IF_ICMPEQ && opcode <= Opcodes.IF_ACMPNE ? 2 : 1, 0);
    }
    Integer loop = passed.get(label);
    if (loop == null) {
      awaited.putIfAbsent(label, passed.size());
      jumps.merge(label, slots.copy(), FrameSlots::merge);
    } else {
      // The next round may leave the loop by any of the jumps that were met inside it.
      jumps.forEach(
          (exit, state) -> {
            if (awaited.getOrDefault(exit, 0) > loop) {
              state.merge(slots);
            }
          });
    }
  }

  @Override
  public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... labels) {
    visitLookupSwitchInsn(otherwise, new int[0], labels);
  }

  @Override
  public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] labels) {
    slots.pop();
    for (Label label : labels) {
      jumps.merge(label, slots.copy(), FrameSlots::merge);
    }
    visitJumpInsn(Opcodes.GOTO, otherwise);
  }

  @Override
  public void visitVarInsn(int opcode, int index) {
    switch (opcode) {
      case Opcodes.ALOAD -> slots.push(slots.load(index));
      case Opcodes.ASTORE -> slots.store(index, popInto(code.stored));
      case Opcodes.ILOAD, Opcodes.FLOAD -> slots.change(0, 1);
      case Opcodes.LLOAD, Opcodes.DLOAD -> slots.change(0, 2);
      case Opcodes.ISTORE, Opcodes.FSTORE -> slots.change(1, 0);
      case Opcodes.LSTORE, Opcodes.DSTORE -> slots.change(2, 0);
      default -> fallsThrough = false;
    }
  }

  @Override
  public void visitIntInsn(int opcode, int operand) {
    slots.change(opcode == Opcodes.NEWARRAY ? 1 : 0, 1);
  }

  @Override
  public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
    slots.change(dimensions, 1);
  }

  @Override
  public void visitLdcInsn(Object value) {
    if (value instanceof String text) {
      slots.push(new Expression.Text(text));
    } else {
      slots.change(0, value instanceof Long || value instanceof Double ? 2 : 1);
    }
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    switch (opcode) {
      case Opcodes.NEW -> slots.push(new Untraced(className(type)));
      case Opcodes.CHECKCAST -> slots.push(new Expression.Cast(slots.pop(), className(type)));
      case Opcodes.ANEWARRAY -> {
        slots.pop();
        slots.push(new Call(NEW_ARRAY, List.of(), line));
      }
      default -> slots.change(1, 1);
    }
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    String type = Type.getType(descriptor).getClassName();
    if (opcode == Opcodes.GETFIELD || opcode == Opcodes.GETSTATIC) {
      Expression holder = opcode == Opcodes.GETFIELD ? slots.pop() : null;
      slots.push(type, new Expression.FieldRead(className(owner), name, type, holder));
    } else {
      code.assignments.add(new MethodCode.Assignment(name, slots.pop(type)));
      slots.change(opcode == Opcodes.PUTFIELD ? 1 : 0, 0);
    }
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean onInterface) {
    Kind kind = opcode == Opcodes.INVOKESPECIAL ? Kind.SPECIAL : Kind.VIRTUAL;
    MethodRef method =
        methods.of(opcode == Opcodes.INVOKESTATIC ? Kind.STATIC : kind, owner, name, descriptor);
    List<Expression> operands = popArguments(method);
    Expression receiver = method.hasReceiver() ? slots.pop() : null;
    if (KnownTypes.isPlainValue(method.owner())) {
      slots.push(method.result(), new Untraced(method.result()));
    } else if (receiver instanceof Untraced && name.equals("<init>")) {
      slots.replace(receiver, call(methods.of(Kind.NEW, owner, name, descriptor), operands));
    } else {
      if (receiver != null) {
        operands.add(0, receiver);
      }
      slots.push(method.result(), call(method, operands));
    }
  }

  @Override
  public void visitInvokeDynamicInsn(
      String name, String descriptor, Handle bootstrap, Object... constants) {
    List<Expression> captured = popArguments(signature(descriptor));
    String result = signature(descriptor).result();
    if (bootstrap.getOwner().equals("java/lang/invoke/LambdaMetafactory")
        && constants[1] instanceof Handle body) {
      Kind kind =
          switch (body.getTag()) {
            case Opcodes.H_INVOKESTATIC -> Kind.STATIC;
            case Opcodes.H_INVOKESPECIAL -> Kind.SPECIAL;
            case Opcodes.H_NEWINVOKESPECIAL -> Kind.NEW;
            default -> Kind.VIRTUAL;
          };
      // Its own object, by which a search tells this reference from a plain call.
      MethodRef method =
          MethodRef.of(kind, className(body.getOwner()), body.getName(), body.getDesc());
      Expression.Lambda lambda = new Expression.Lambda(result, name, method, captured, line);
      code.lambdas.add(lambda);
      slots.push(lambda);
    } else if (name.equals("makeConcatWithConstants") && constants[0] instanceof String recipe) {
      // The constant start of an address tells its protocol.
      slots.push(new Expression.Text(recipe));
    } else {
      slots.push(result, new Untraced(result));
    }
  }

  @Override
  public void visitInsn(int opcode) {
    switch (opcode) {
      case Opcodes.DUP, Opcodes.DUP_X1, Opcodes.DUP_X2 -> slots.duplicate(1, opcode - Opcodes.DUP);
      case Opcodes.DUP2, Opcodes.DUP2_X1, Opcodes.DUP2_X2 ->
          slots.duplicate(2, opcode - Opcodes.DUP2);
      case Opcodes.SWAP -> {
        slots.duplicate(1, 1);
        slots.pop();
      }
      case Opcodes.AALOAD -> {
        slots.pop();
        slots.push(new Call(GET, List.of(slots.pop()), line));
      }
      case Opcodes.AASTORE -> {
        Expression element = slots.pop();
        slots.pop();
        call(ADD, List.of(slots.pop(), element));
      }
      case Opcodes.ARETURN -> {
        code.results.add(slots.pop());
        fallsThrough = false;
      }
      case Opcodes.IRETURN,
          Opcodes.LRETURN,
          Opcodes.FRETURN,
          Opcodes.DRETURN,
          Opcodes.RETURN,
          Opcodes.ATHROW ->
          fallsThrough = false;
      case Opcodes.NOP -> {}
      case Opcodes.LCONST_0, Opcodes.LCONST_1, Opcodes.DCONST_0, Opcodes.DCONST_1 ->
          slots.change(0, 2);
      case Opcodes.LALOAD, Opcodes.DALOAD -> slots.change(2, 2);
      case Opcodes.LASTORE, Opcodes.DASTORE -> slots.change(4, 0);
      case Opcodes.POP -> popInto(code.discarded);
      case Opcodes.MONITORENTER, Opcodes.MONITOREXIT -> slots.change(1, 0);
      case Opcodes.POP2 -> slots.change(2, 0);
      case Opcodes.ARRAYLENGTH -> slots.change(1, 1);
      default -> compute(opcode);
    }
  }

  /** Pops a value, and notes it if it is a future or an array that a call has just made. */
  private Expression popInto(List<Call> noted) {
    Expression value = slots.pop();
    if (value instanceof Call call
        && (call.method().result().endsWith("Future")
            || call.method().result().equals(KnownTypes.COMPLETION_STAGE)
            || call.method().is(ARRAY, "<init>"))) {
      noted.add(call);
    }
    return value;
  }

  /** The remaining instructions have only primitive results, and come in ranges. */
  private void compute(int opcode) {
    // In the arithmetic ranges, the odd opcodes are those for longs and doubles.
    int size = 1 + opcode % 2;
    if (opcode <= Opcodes.DCONST_1) {
      slots.push(None.INSTANCE);
    } else if (opcode <= Opcodes.SALOAD) {
      slots.change(2, 1);
    } else if (opcode <= Opcodes.SASTORE) {
      slots.change(3, 0);
    } else if (opcode <= Opcodes.DREM) {
      slots.change(2 * size, size);
    } else if (opcode <= Opcodes.DNEG) {
      slots.change(size, size);
    } else if (opcode <= Opcodes.LUSHR) {
      slots.change(size + 1, size);
    } else if (opcode <= Opcodes.LXOR) {
      slots.change(2 * size, size);
    } else {
      int at = 3 * (opcode - Opcodes.I2L);
      slots.change(CONVERSIONS.charAt(at) - '0', CONVERSIONS.charAt(at + 1) - '0');
    }
  }

  private Call call(MethodRef method, List<Expression> operands) {
    Call call = new Call(method, operands, line);
    code.calls.add(call);
    boolean matters = !method.onlyData() || method.addsElement();
    for (Expression operand : operands) {
      matters |= operand instanceof Expression.Lambda;
    }
    if (matters) {
      code.steps.add(call);
    }
    return call;
  }

  private MethodRef signature(String descriptor) {
    return methods.of(Kind.STATIC, "", descriptor, descriptor);
  }

  private List<Expression> popArguments(MethodRef method) {
    List<String> types = method.parameters();
    List<Expression> arguments = new ArrayList<>(types.size() + 1);
    for (int i = types.size() - 1; i >= 0; i--) {
      arguments.add(0, slots.pop(types.get(i)));
    }
    return arguments;
  }

  private static String className(String internalName) {
    return internalName.replace('/', '.');
  }
}
