package allot.core.resource;

import allot.core.submit.Sizes;

/** Amounts of resources, as a person would write them. */
public final class Quantities {
  private Quantities() {}

  /** The bare amount: {@code 4} or {@code 1.5 GiB}. */
  public static String amount(String resource, long amount) {
    if (resource.equalsIgnoreCase(Amounts.MEMORY)) {
      return Sizes.formatMib(amount);
    }
    if (resource.equalsIgnoreCase(Amounts.DISK)) {
      return amount > 0 && amount < 1024 ? amount + " KiB" : Sizes.formatMib(amount / 1024);
    }
    return Long.toString(amount);
  }

  /** The same from thousandths, of which only GPUs show a fraction. */
  public static String amountInThousandths(String resource, long thousandths) {
    return isGpu(resource) ? Gpus.format(thousandths) : amount(resource, thousandths / Share.WHOLE);
  }

  /** The amount with what it is of: {@code 4 CPUs} or {@code 1.5 GiB of memory}. */
  public static String phrase(String resource, long amount) {
    if (resource.equalsIgnoreCase(Amounts.CPUS)) {
      return amount == 1 ? "1 CPU" : amount + " CPUs";
    }
    if (resource.equalsIgnoreCase(Amounts.MEMORY)) {
      return amount(resource, amount) + " of memory";
    }
    if (resource.equalsIgnoreCase(Amounts.DISK)) {
      return amount(resource, amount) + " of disk";
    }
    return amount + " " + resource;
  }

  /** The option of {@code allot run} that asks for this amount. */
  public static String option(String resource, long amount) {
    if (resource.equalsIgnoreCase(Amounts.CPUS)) {
      return "-c " + amount;
    }
    if (resource.equalsIgnoreCase(Amounts.MEMORY)) {
      return "-m " + (amount % 1024 == 0 ? amount / 1024 + "G" : amount + "M");
    }
    if (resource.equalsIgnoreCase(Amounts.DISK)) {
      return "-d " + (amount % 1024 == 0 ? amount / 1024 + "M" : amount + "K");
    }
    return isGpu(resource) ? "-g " + amount : "-r " + resource + "=" + amount;
  }

  public static boolean isGpu(String resource) {
    return resource.equalsIgnoreCase("GPUs") || resource.equalsIgnoreCase("GPU");
  }
}
