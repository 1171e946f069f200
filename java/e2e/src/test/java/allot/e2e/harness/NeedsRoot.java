package allot.e2e.harness;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIf;

/**
 * Needs root and a v2 tree, though no controllers. Where Maven has to skip these tests, bin/check
 * runs them with those of the kernel level.
 */
@Retention(RetentionPolicy.RUNTIME)
@Tag("root")
@EnabledIf("allot.e2e.harness.Cgroups#areWritable")
public @interface NeedsRoot {}
