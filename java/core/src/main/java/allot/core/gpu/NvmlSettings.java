package allot.core.gpu;

import java.util.Optional;

/**
 * How NVML is asked.
 *
 * @param library NVML_LIBRARY, if it is set
 * @param timeoutSeconds how long one card may take to answer
 * @param probeSeconds the time between two checks of every card
 * @param outsideMib what processes outside the slots may hold on a card that is still granted
 */
public record NvmlSettings(
    Optional<String> library, long timeoutSeconds, long probeSeconds, long outsideMib) {}
