package allot.core.submit;

import allot.classad.ClassAd;
import java.util.List;

/**
 * What a job asks for.
 *
 * @param ad only what was asked for, with no defaults
 * @param warnings each a printable line that starts with its place
 */
public record Request(ClassAd ad, List<String> warnings) {}
