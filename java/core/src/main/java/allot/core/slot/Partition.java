package allot.core.slot;

import allot.classad.ClassAd;
import allot.core.machine.SlotSpec;
import allot.core.resource.Share;

/**
 * One of the slots that the configuration divides the machine into.
 *
 * @param inherited the attributes that it has in common with every slot carved from it
 */
public record Partition(String name, SlotSpec spec, Share share, ClassAd inherited) {}
