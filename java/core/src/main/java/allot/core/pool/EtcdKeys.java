package allot.core.pool;

/** Where a pool keeps each thing in etcd. With an empty name, each method gives a folder. */
public record EtcdKeys(String prefix) {
  /** What every agent watches. The rest is large or changes often, and is read when needed. */
  public String watched() {
    return prefix + "/live/";
  }

  public String holdings(String machine) {
    return watched() + "holdings/" + machine;
  }

  public String presence(String machine) {
    return watched() + "present/" + machine;
  }

  public String guard(String meter) {
    return watched() + "guards/" + meter;
  }

  public String order(String machine, String id) {
    return watched() + "orders/" + machine + "/" + id;
  }

  public String advert(String machine) {
    return prefix + "/slots/" + machine;
  }

  public String shape(String machine) {
    return prefix + "/shapes/" + machine;
  }

  public String drains() {
    return prefix + "/drains";
  }
}
