package allot.e2e.manual;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/**
 * What an example needs, and so which test runs it. It is the second word of the block's fence, as
 * in {@code ```console gpus}.
 */
public enum Setting {
  /** An ordinary user's agent that plays a machine of 8 CPUs and 16 GiB: ManualIT. */
  USER,
  /** The same with eight fake cards, 32 CPUs and 256 GiB: ManualIT. */
  GPUS,
  /** As USER, with GNU parallel and Snakemake: ManualIT, in the part {@code clients}. */
  CLIENTS,
  /** A fresh clone: FirstUseIT. */
  CLONE,
  /** Root, systemd and the packages, in the guest: ManualPackageIT. */
  ROOT,
  /** A live HTCondor: ManualCondorIT. */
  HTCONDOR,
  /** A live Slurm, in the guest: ManualIT, in the part {@code site}. */
  SLURM,
  /** A live etcd: PoolTlsIT. */
  POOL,
  /** A file that cgroups/guest/lab takes by its name, for a real sshd, Docker or Jupyter. */
  LAB,
  /** It needs what no test has. */
  NOT_RUN,
  /** A drawing, and no example. */
  DIAGRAM;

  static Optional<Setting> named(String word) {
    return Arrays.stream(values()).filter(each -> each.toString().equals(word)).findFirst();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
