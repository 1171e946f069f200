package allot.linux.gpu;

import allot.core.gpu.Card;
import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import org.jspecify.annotations.Nullable;

/** Asks a physical card whether a job could use it. */
record CardFaults(Nvml nvml, Pointer device) {
  static final int EXCLUSIVE_PROCESS = 3;
  private static final int PROHIBITED = 2;

  private static final int RECOVERY_ACTION_FIELD = 230;
  private static final int NODE_REBOOT = 2;
  private static final int DRAIN_P2P = 3;

  private static final int FABRIC_V2 = 0x02000024;
  private static final int NO_FABRIC = 0;
  private static final int FABRIC_COMPLETED = 3;

  /** Why it is unusable, or null. */
  @Nullable String first() throws Nvml.Failure {
    int[] pending = new int[1];
    int[] failed = new int[1];
    if (nvml.ask("nvmlDeviceGetRemappedRows", device, new int[1], new int[1], pending, failed)) {
      if (failed[0] != 0) {
        return "it has failed to remap faulty memory";
      }
      if (pending[0] != 0) {
        return "it has remapped faulty memory" + Card.NEEDS_RESET;
      }
    }
    if (nvml.number("nvmlDeviceGetRetiredPagesPendingStatus", device) > 0) {
      return "it has memory pages pending retirement" + Card.NEEDS_RESET;
    }
    int action = recoveryAction();
    if (action == NODE_REBOOT) {
      return "its recovery action is to reboot the machine";
    }
    if (action == DRAIN_P2P) {
      return "its recovery action is to drain peer-to-peer traffic";
    }
    if (action != 0) {
      return "it has a recovery action pending" + Card.NEEDS_RESET;
    }
    if (nvml.number("nvmlDeviceGetComputeMode", device) == PROHIBITED) {
      return "its compute mode is Prohibited, which `nvidia-smi -c DEFAULT` undoes";
    }
    return isInMigMode() || isFabricReady()
        ? null
        : "its NVLink fabric is not ready; see that nvidia-fabricmanager runs";
  }

  boolean isInMigMode() throws Nvml.Failure {
    int[] mig = new int[1];
    return nvml.ask("nvmlDeviceGetMigMode", device, mig, new int[1]) && mig[0] != 0;
  }

  /** An nvmlFieldValue_t has the field's id at 0, its own return code at 28 and its value at 32. */
  private int recoveryAction() throws Nvml.Failure {
    Memory field = Nvml.struct(40);
    field.setInt(0, RECOVERY_ACTION_FIELD);
    return nvml.ask("nvmlDeviceGetFieldValues", device, 1, field)
            && field.getInt(28) == Nvml.SUCCESS
        ? field.getInt(32)
        : 0;
  }

  /**
   * An nvmlGpuFabricInfo_t has a status at 16 and a state at 24; later ones start with a version.
   */
  private boolean isFabricReady() throws Nvml.Failure {
    Memory info = Nvml.struct(36);
    info.setInt(0, FABRIC_V2);
    if (!nvml.ask("nvmlDeviceGetGpuFabricInfoV", device, info)
        && !nvml.ask("nvmlDeviceGetGpuFabricInfo", device, info.share(4))) {
      return true;
    }
    int status = info.getInt(20);
    int state = info.getByte(28);
    return state == NO_FABRIC
        || (state == FABRIC_COMPLETED && (status == Nvml.SUCCESS || status == Nvml.NOT_SUPPORTED));
  }
}
