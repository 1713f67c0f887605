package dev.resilience.agent.weave;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * The one advice, inlined around a method's own body. It adds no member and refers to {@code
 * java.lang} alone.
 *
 * <pre>
 *   call = ResilienceHook.enter(site, this, wantsArguments(site) ? arguments : null)
 *   if (call == null) the body, as it was
 *   loop:
 *     the body, unless call.skip, with call.replacements or else the original arguments
 *     answer = call.exit(result, thrown, arguments if it threw or was skipped)
 *     KEEP: return or throw as the body did;  AGAIN: loop;
 *     WITH_ARGUMENTS: exit as if skipped;  else: return answer
 * </pre>
 *
 * <p>It is written with ASM's visitors rather than Byte Buddy's {@code Advice} annotations, which
 * take several times as long to load as the rest of the agent.
 */
final class Advice extends MethodVisitor implements Opcodes {
  private static final String HOOK = "java/lang/ResilienceHook";
  private static final String CALL = "java/lang/ResilienceCall";
  private static final String OBJECT = "java/lang/Object";
  private static final String THROWABLE = "java/lang/Throwable";
  private static final String OBJECTS = "[Ljava/lang/Object;";

  /** The most that the advice puts on the operand stack. */
  private static final int OWN_STACK = 8;

  /** Where the advice's own instructions go, past the visitor that follows the body's stack. */
  private final MethodVisitor out;

  private final int site;
  private final int version;
  private final Type returned;

  /** The receiver, if there is one, then the parameters. */
  private final List<Type> inputs = new ArrayList<>();

  /** The same types, as a stack map frame spells them. */
  private final List<Object> framedInputs = new ArrayList<>();

  private final int firstParameter;

  /** Slots: the body's own, then the token, a copy of the inputs, and the result or exception. */
  private final int callSlot;

  private final int outcomeSlot;

  private final Label again = new Label();
  private final Label body = new Label();
  private final Label failed = new Label();
  private final Label succeeded = new Label();
  private final Label blank = new Label();
  private final Label blankEnd = new Label();

  /**
   * Wraps one method.
   *
   * @param bodySlots the locals of the code that will be visited
   * @param version the class file's major version
   */
  Advice(
      MethodVisitor out, String owner, MethodShape method, int site, int bodySlots, int version) {
    super(ASM9, new OperandStack(out));
    this.out = out;
    this.site = site;
    this.version = version;
    returned = Type.getReturnType(method.descriptor);
    if ((method.access & ACC_STATIC) == 0) {
      inputs.add(Type.getObjectType(owner));
    }
    firstParameter = inputs.size();
    inputs.addAll(Arrays.asList(Type.getArgumentTypes(method.descriptor)));
    for (Type input : inputs) {
      framedInputs.add(Boxing.inFrame(input));
    }
    callSlot = bodySlots;
    outcomeSlot = bodySlots + addedSlots(method) - 2;
  }

  static int addedSlots(MethodShape method) {
    int inputs =
        (Type.getArgumentsAndReturnSizes(method.descriptor) >> 2)
            - ((method.access & ACC_STATIC) == 0 ? 0 : 1);
    return 1 + inputs + 2;
  }

  @Override
  public void visitCode() {
    out.visitCode();
    enter();
    copyInputs(0, callSlot + 1);
    Label prepare = new Label();
    jumpIfUnguarded(body);
    readCall("skip", "Z");
    out.visitJumpInsn(IFEQ, prepare);
    if (infersTypes()) {
      reachExitsWithBlankLocals();
    }
    out.visitInsn(ACONST_NULL);
    out.visitVarInsn(ASTORE, thrownSlot());
    out.visitJumpInsn(GOTO, failed);

    label(again, null, null);
    copyInputs(callSlot + 1, 0);
    out.visitInsn(NOP); // There may be no inputs, and two frames cannot share an offset.
    out.visitLabel(prepare);
    frame(framedInputs, null, null);
    replaceArguments();
    out.visitLabel(body);
    frame(framedInputs, null, null);
    out.visitInsn(NOP); // The body may begin with a frame of its own.
  }

  /**
   * The verifier of class files up to Java 6 loads both classes wherever two paths meet with
   * different ones in a slot, and an application need not have them: an optional dependency, say.
   */
  private boolean infersTypes() {
    return version <= V1_6;
  }

  /** Gives the old verifier a first path to each exit, after which it ignores the body's slots. */
  private void reachExitsWithBlankLocals() {
    int slot = 0;
    for (Type input : inputs) {
      out.visitInsn(ICONST_0);
      out.visitVarInsn(ISTORE, slot);
      slot += input.getSize();
    }
    if (returned.getSort() != Type.VOID) {
      out.visitInsn(Boxing.zeroOf(returned));
      out.visitVarInsn(returned.getOpcode(ISTORE), outcomeSlot);
    }
    out.visitLabel(blank);
    out.visitInsn(ICONST_0);
    out.visitLabel(blankEnd);
    out.visitJumpInsn(IFNE, succeeded); // Never taken.
  }

  /** The exception has a slot of its own, or the old verifier would merge it with the result. */
  private int thrownSlot() {
    return outcomeSlot + 1;
  }

  private void enter() {
    Label without = new Label();
    Label ready = new Label();
    Object[] locals = framedInputs.toArray();
    out.visitLdcInsn(site);
    out.visitMethodInsn(INVOKESTATIC, HOOK, "wantsArguments", "(I)Z", false);
    out.visitJumpInsn(IFEQ, without);
    argumentArray(0);
    out.visitJumpInsn(GOTO, ready);
    out.visitLabel(without);
    writeFrame(locals);
    out.visitInsn(ACONST_NULL);
    out.visitLabel(ready);
    writeFrame(locals, OBJECTS);
    out.visitLdcInsn(site);
    out.visitInsn(SWAP);
    if (firstParameter == 0) {
      out.visitInsn(ACONST_NULL);
    } else {
      out.visitVarInsn(ALOAD, 0);
    }
    out.visitInsn(SWAP);
    out.visitMethodInsn(
        INVOKESTATIC, HOOK, "enter", "(IL" + OBJECT + ";" + OBJECTS + ")L" + CALL + ";", false);
    out.visitVarInsn(ASTORE, callSlot);
  }

  private void replaceArguments() {
    readCall("replacements", OBJECTS);
    out.visitJumpInsn(IFNULL, body);
    int slot = firstParameter;
    for (int i = firstParameter; i < inputs.size(); slot += inputs.get(i++).getSize()) {
      readCall("replacements", OBJECTS);
      out.visitIntInsn(SIPUSH, i - firstParameter);
      out.visitInsn(AALOAD);
      Boxing.unbox(out, inputs.get(i));
      out.visitVarInsn(inputs.get(i).getOpcode(ISTORE), slot);
    }
  }

  @Override
  public void visitFrame(
      int type, int localCount, Object[] locals, int stackCount, Object[] stack) {
    List<Object> all = withOwnLocals(Arrays.asList(locals).subList(0, localCount));
    super.visitFrame(F_NEW, all.size(), all.toArray(), stackCount, stack);
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode < IRETURN || opcode > RETURN) {
      super.visitInsn(opcode);
      return;
    }
    if (opcode == ARETURN && infersTypes()) {
      out.visitTypeInsn(CHECKCAST, returned.getInternalName());
    }
    if (opcode != RETURN) {
      super.visitVarInsn(returned.getOpcode(ISTORE), outcomeSlot);
    }
    ((OperandStack) mv).drain(); // Compilers other than javac return with operands left.
    super.visitJumpInsn(GOTO, succeeded);
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    Label caught = new Label();
    Label answered = new Label();
    out.visitTryCatchBlock(body, caught, caught, null); // Last, so the body's handlers come first.
    if (infersTypes()) {
      out.visitTryCatchBlock(blank, blankEnd, caught, null);
    }
    label(caught, null, THROWABLE);
    out.visitVarInsn(ASTORE, thrownSlot());
    exitAfterFailure(answered);
    exitAfterSuccess(answered);

    Label settled = new Label();
    Label replace = new Label();
    label(answered, null, OBJECT);
    jumpUnlessAnswerIs("WITH_ARGUMENTS", settled);
    out.visitInsn(ACONST_NULL);
    out.visitVarInsn(ASTORE, thrownSlot());
    out.visitJumpInsn(GOTO, failed);
    label(settled, null, OBJECT);
    jumpUnlessAnswerIs("AGAIN", replace);
    out.visitJumpInsn(GOTO, again);
    label(replace, null, OBJECT);
    Boxing.unbox(out, returned);
    out.visitInsn(returned.getOpcode(IRETURN));
    out.visitMaxs(Math.max(maxStack, OWN_STACK), outcomeSlot + 2);
  }

  private void exitAfterFailure(Label answered) {
    Label rethrow = new Label();
    labelWithThrown(failed);
    leave(rethrow);
    out.visitVarInsn(ALOAD, callSlot);
    out.visitInsn(ACONST_NULL);
    out.visitVarInsn(ALOAD, thrownSlot());
    argumentArray(callSlot + 1);
    exit(answered);
    labelWithThrown(rethrow);
    out.visitVarInsn(ALOAD, thrownSlot());
    out.visitInsn(ATHROW);
  }

  private void exitAfterSuccess(Label answered) {
    Object result = returned.getSort() == Type.VOID ? null : Boxing.inFrame(returned);
    Label giveBack = new Label();
    label(succeeded, result, null);
    leave(giveBack);
    if (result == null) {
      out.visitInsn(ACONST_NULL);
    } else if (Boxing.isReference(returned)) {
      out.visitVarInsn(ALOAD, outcomeSlot);
    } else {
      Label boxed = new Label();
      out.visitInsn(ACONST_NULL);
      readCall("wantsResult", "Z");
      out.visitJumpInsn(IFEQ, boxed);
      out.visitInsn(POP);
      out.visitVarInsn(returned.getOpcode(ILOAD), outcomeSlot);
      Boxing.box(out, returned);
      label(boxed, result, OBJECT);
    }
    out.visitVarInsn(ALOAD, callSlot);
    out.visitInsn(SWAP);
    out.visitInsn(ACONST_NULL);
    out.visitInsn(ACONST_NULL);
    exit(answered);
    label(giveBack, result, null);
    if (result != null) {
      out.visitVarInsn(returned.getOpcode(ILOAD), outcomeSlot);
    }
    out.visitInsn(returned.getOpcode(IRETURN));
  }

  private void leave(Label unguarded) {
    jumpIfUnguarded(unguarded);
    out.visitVarInsn(ALOAD, callSlot);
    out.visitInsn(ICONST_1);
    out.visitFieldInsn(PUTFIELD, CALL, "left", "Z");
  }

  private void exit(Label answered) {
    out.visitMethodInsn(
        INVOKEVIRTUAL,
        CALL,
        "exit",
        "(L" + OBJECT + ";L" + THROWABLE + ";" + OBJECTS + ")L" + OBJECT + ";",
        false);
    jumpUnlessAnswerIs("KEEP", answered);
  }

  /** Jumps with the answer on the stack, or goes on without it. */
  private void jumpUnlessAnswerIs(String constant, Label target) {
    out.visitInsn(DUP);
    out.visitFieldInsn(GETSTATIC, CALL, constant, "L" + OBJECT + ";");
    out.visitJumpInsn(IF_ACMPNE, target);
    out.visitInsn(POP);
  }

  private void jumpIfUnguarded(Label target) {
    out.visitVarInsn(ALOAD, callSlot);
    out.visitJumpInsn(IFNULL, target);
  }

  private void readCall(String field, String descriptor) {
    out.visitVarInsn(ALOAD, callSlot);
    out.visitFieldInsn(GETFIELD, CALL, field, descriptor);
  }

  private void copyInputs(int from, int to) {
    int offset = 0;
    for (Type input : inputs) {
      out.visitVarInsn(input.getOpcode(ILOAD), from + offset);
      out.visitVarInsn(input.getOpcode(ISTORE), to + offset);
      offset += input.getSize();
    }
  }

  private void argumentArray(int inputsSlot) {
    out.visitIntInsn(SIPUSH, inputs.size() - firstParameter);
    out.visitTypeInsn(ANEWARRAY, OBJECT);
    int slot = inputsSlot + firstParameter;
    for (int i = firstParameter; i < inputs.size(); slot += inputs.get(i++).getSize()) {
      out.visitInsn(DUP);
      out.visitIntInsn(SIPUSH, i - firstParameter);
      out.visitVarInsn(inputs.get(i).getOpcode(ILOAD), slot);
      Boxing.box(out, inputs.get(i));
      out.visitInsn(AASTORE);
    }
  }

  /** A place outside the body, where none of the body's locals is in use. */
  private void label(Label label, @Nullable Object outcome, @Nullable String operand) {
    out.visitLabel(label);
    frame(Collections.emptyList(), outcome, operand);
  }

  private void labelWithThrown(Label label) {
    List<Object> locals = withOwnLocals(Collections.emptyList());
    Collections.addAll(locals, TOP, THROWABLE);
    out.visitLabel(label);
    writeFrame(locals.toArray());
  }

  private void frame(List<Object> bodyLocals, @Nullable Object outcome, @Nullable String operand) {
    List<Object> locals = withOwnLocals(bodyLocals);
    if (outcome != null) {
      locals.add(outcome);
    }
    writeFrame(locals.toArray(), operand == null ? new Object[0] : new Object[] {operand});
  }

  private void writeFrame(Object[] locals, Object... stack) {
    if (version >= V1_6) {
      out.visitFrame(F_NEW, locals.length, locals, stack.length, stack);
    }
  }

  private List<Object> withOwnLocals(List<Object> bodyLocals) {
    List<Object> all = new ArrayList<>(bodyLocals);
    int slots = 0;
    for (Object local : bodyLocals) {
      slots += LONG.equals(local) || DOUBLE.equals(local) ? 2 : 1;
    }
    all.addAll(Collections.nCopies(callSlot - slots, TOP));
    all.add(CALL);
    all.addAll(framedInputs);
    return all;
  }
}
