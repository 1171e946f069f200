package allot.linux.testing;

import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.Hierarchy;
import allot.linux.enforce.Enforcer;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** A cgroup of one test's own at the top of the v2 hierarchy, which takes root. */
public final class Subtree {
  private final Lab lab;
  private final Cgroup top;

  public Subtree(Lab lab) throws IOException {
    this.lab = lab;
    this.top = Hierarchy.unified().top().child(lab.directory().getFileName().toString());
    top.parent().write("cgroup.subtree_control", "+cpuset +cpu +memory +pids");
    top.make();
    lab.afterwards(
        () -> {
          top.write("cgroup.kill", "1");
          Lab.await(top + " is gone", top::removeTree);
        });
  }

  public Cgroup top() {
    return top;
  }

  /** Makes a cgroup, with every controller that its parents have. */
  public Cgroup make(String path) throws IOException {
    Cgroup cgroup = top;
    for (String name : path.split("/")) {
      for (String controller : cgroup.readLine("cgroup.controllers").split(" ")) {
        cgroup.write("cgroup.subtree_control", "+" + controller);
      }
      cgroup = cgroup.child(name);
      cgroup.make();
    }
    return cgroup;
  }

  /** With its root at a path below the top. */
  public Enforcer enforcer(String root) throws IOException {
    return open(options(top.child(root).toString(), null));
  }

  public Enforcer open(Enforcer.Options options) throws IOException {
    Enforcer enforcer = Enforcer.open(options);
    lab.afterwards(() -> enforcer.close(false));
    return enforcer;
  }

  public Enforcer.Options options(String root, String previous) throws IOException {
    return new Enforcer.Options(
        Optional.ofNullable(root),
        lab.directory(),
        Optional.ofNullable(previous),
        Lab.ourCpus(),
        Map.of());
  }
}
