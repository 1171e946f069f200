package allot.linux.device;

import allot.core.device.DeviceNode;
import allot.core.device.DeviceSet;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Writes the BPF program that the kernel runs whenever a process in a cgroup opens a device. It is
 * given {@code struct bpf_cgroup_dev_ctx} in r1, and leaves 1 in r0 to allow the open or 0 to deny.
 */
final class FilterCode {
  private static final int INSTRUCTION_BYTES = 8;
  private static final int FIXED_INSTRUCTIONS = 32;
  private static final int INSTRUCTIONS_PER_NODE = 4;

  // Opcodes, from linux/bpf.h. The operand is a constant, unless the name ends in REGISTER.
  private static final int LOAD_WORD = 0x61;
  private static final int SET = 0xb7;
  private static final int SET_WIDE = 0x18;
  private static final int COPY_REGISTER = 0xbf;
  private static final int AND = 0x57;
  private static final int OR_REGISTER = 0x4f;
  private static final int SHIFT_LEFT = 0x67;
  private static final int SHIFT_RIGHT = 0x77;
  private static final int SKIP_UNLESS = 0x55;
  private static final int SKIP_UNLESS_REGISTER = 0x5d;
  private static final int CALL = 0x85;
  private static final int EXIT = 0x95;

  // The context's fields. The first has the kind of access in its upper half, the type below.
  private static final int ACCESS_AND_TYPE = 0;
  private static final int MAJOR = 4;
  private static final int MINOR = 8;
  private static final int BLOCK = 1;
  private static final int CHARACTER = 2;
  private static final int MKNOD = 1;
  private static final int GET_CURRENT_UID_GID = 15;

  private static final int VERDICT = 0;
  private static final int ARGUMENT = 1;
  private static final int DEVICE = 2;
  private static final int SCRATCH = 3;

  /** Unlike r1, this outlasts a call. */
  private static final int CONTEXT = 6;

  private final ByteBuffer code;

  private FilterCode(int nodes) {
    code =
        ByteBuffer.allocate(
                (FIXED_INSTRUCTIONS + nodes * INSTRUCTIONS_PER_NODE) * INSTRUCTION_BYTES)
            .order(ByteOrder.nativeOrder());
  }

  /** A program that denies these devices and allows every other. */
  static byte[] denying(DeviceSet denied, boolean spareRoot) {
    FilterCode program = new FilterCode(denied.nodes().size());
    program.add(COPY_REGISTER, CONTEXT, ARGUMENT, 0, 0);
    if (spareRoot) {
      program.allowRoot();
    }
    program.allowMknod();
    program.loadDevice();
    program.add(SET, VERDICT, 0, 0, 0);
    denied.nodes().forEach(program::exitIfDeviceIs);
    program.allow();
    byte[] bytes = new byte[program.code.position()];
    program.code.get(0, bytes);
    return bytes;
  }

  /** By the real user id, which is the lower half of the helper's result. */
  private void allowRoot() {
    add(CALL, 0, 0, 0, GET_CURRENT_UID_GID);
    add(SHIFT_LEFT, VERDICT, 0, 0, Integer.SIZE);
    allowIf(VERDICT, 0);
  }

  /** Drivers' tools and container runtimes make nodes, and a node alone opens nothing. */
  private void allowMknod() {
    add(LOAD_WORD, SCRATCH, CONTEXT, ACCESS_AND_TYPE, 0);
    add(SHIFT_RIGHT, SCRATCH, 0, 0, Short.SIZE);
    allowIf(SCRATCH, MKNOD);
  }

  /** The type, the major and the minor in one number, so that a device takes one comparison. */
  private void loadDevice() {
    add(LOAD_WORD, DEVICE, CONTEXT, ACCESS_AND_TYPE, 0);
    add(AND, DEVICE, 0, 0, 0xffff);
    append(MAJOR, DeviceNode.MAJOR_BITS);
    append(MINOR, DeviceNode.MINOR_BITS);
  }

  private void append(int field, int bits) {
    add(SHIFT_LEFT, DEVICE, 0, 0, bits);
    add(LOAD_WORD, SCRATCH, CONTEXT, field, 0);
    add(OR_REGISTER, DEVICE, SCRATCH, 0, 0);
  }

  /** Each has its own exit: a jump is only 16 bits long, and the verifier then keeps no backlog. */
  private void exitIfDeviceIs(DeviceNode node) {
    add(SET_WIDE, SCRATCH, 0, 0, (node.major() << DeviceNode.MINOR_BITS) | node.minor());
    add(0, 0, 0, 0, node.block() ? BLOCK : CHARACTER); // the constant's upper half
    add(SKIP_UNLESS_REGISTER, DEVICE, SCRATCH, 1, 0);
    add(EXIT, 0, 0, 0, 0);
  }

  private void allowIf(int register, int value) {
    add(SKIP_UNLESS, register, 0, 2, value);
    allow();
  }

  private void allow() {
    add(SET, VERDICT, 0, 0, 1);
    add(EXIT, 0, 0, 0, 0);
  }

  private void add(int opcode, int target, int source, int offset, int constant) {
    int registers =
        code.order() == ByteOrder.LITTLE_ENDIAN ? (source << 4) | target : (target << 4) | source;
    code.put((byte) opcode).put((byte) registers).putShort((short) offset).putInt(constant);
  }
}
