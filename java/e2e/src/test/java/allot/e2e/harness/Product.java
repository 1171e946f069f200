package allot.e2e.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The built product, at a place where every user can run it. */
public final class Product {
  /** The top of the source tree. */
  public static final Path SOURCE = Path.of(System.getProperty("allot.root"));

  /** target/allot, or a copy of it if the clone is closed to other users. */
  public static final Path HOME = Await.unchecked(Product::reachableHome);

  public static final Path ALLOT = HOME.resolve("bin/allot");

  private Product() {}

  private static Path reachableHome() throws Exception {
    Path built = SOURCE.resolve(System.getProperty("allot.product", "target/allot"));
    if (!Files.isExecutable(built.resolve("bin/allot"))) {
      throw new AssertionError(built + " has not been built; run: mvn -DskipTests package");
    }
    List<String> probe = new ArrayList<>(User.ORDINARY.prefix());
    probe.addAll(List.of("test", "-r", built.resolve("lib/allot-cli.jar").toString()));
    if (Machine.tool(probe.toArray(String[]::new)) == 0) {
      return built;
    }
    String copy = Files.createTempDirectory(Machine.TEMPORARY, "allot-home-").toString();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Machine.tool("rm", "-rf", copy)));
    if (Machine.tool("cp", "-R", "--preserve=timestamps", built + "/.", copy) != 0
        || Machine.tool("chmod", "-R", "a+rX", copy) != 0) {
      throw new AssertionError("cannot copy " + built + " to " + copy);
    }
    return Path.of(copy);
  }
}
