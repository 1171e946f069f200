package allot.core.machine.reader;

import allot.core.InputException;
import allot.core.Place;
import allot.core.config.Sources;
import allot.core.device.DeviceFile;
import allot.core.gpu.Cards;
import allot.core.gpu.NvmlSettings;
import java.util.Optional;

/** All that reading a setup asks of the machine. */
public interface SetupEnvironment extends Sources {
  /** The cards that NVML shows under these settings; none without any, or without a driver. */
  Cards cards(Optional<NvmlSettings> settings);

  /** The free space on the file system that holds this directory, or would hold it. */
  long freeDiskKib(String directory, Place place) throws InputException;

  /** Whether that file system is also the one with the agent's state. */
  boolean sharesDiskWithState(String directory, Place place) throws InputException;

  DeviceFile device(String path, Place place) throws InputException;
}
