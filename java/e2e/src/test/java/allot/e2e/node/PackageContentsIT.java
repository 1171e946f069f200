package allot.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import allot.cli.Version;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Product;
import allot.e2e.harness.Sandbox;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The three packages, as their own tools read them. Nothing is installed. */
@Tag("package")
class PackageContentsIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();

  @BeforeAll
  static void unpack() {
    String script =
        """
        set -e
        mkdir -p tar/usr rpm
        tar -xf "$0" -C tar/usr --strip-components=1
        dpkg-deb -x "$1" deb
        rpm2cpio "$2" | cpio -idD rpm --quiet
        """;
    SANDBOX
        .shell(script)
        .with(Packages.tarball() + "", Packages.deb() + "", Packages.rpm() + "")
        .run()
        .succeeded();
  }

  private static List<String> rpm(String... options) {
    return SANDBOX.command("rpm").with(options).with(Packages.rpm() + "").run().succeeded().lines();
  }

  @ParameterizedTest
  @ValueSource(strings = {"tar", "deb", "rpm"})
  void eachCarriesTheLicenceTheNoticesAndTheManual(String format) {
    Path doc = SANDBOX.work().resolve(format + "/usr/share/doc/allot");

    for (String name : List.of("LICENSE", "NOTICE", "licenses/README.md", "CHANGELOG.md")) {
      assertThat(doc.resolve(name)).hasSameBinaryContentAs(Product.SOURCE.resolve(name));
    }
    assertThat(
            SANDBOX.command("diff", "-r", "docs", Product.SOURCE + "/docs").in(doc).run().lines())
        .containsExactly("Only in docs: configuration.md");
    assertThat(doc.resolve("docs/configuration.md")).as("as allot.conf names it").isRegularFile();
    assertThat(Machine.read(doc.resolve("licenses/from-jars.txt")))
        .contains("LICENSE.zentus", "Tatu Saloranta", "The Prometheus Authors", "(CDDL)");
    assertThat(doc.resolve("licenses/glibc/version")).content().contains("glibc");
  }

  @Test
  void theStaticProgramsCanBeLinkedAgainFromWhatIsShipped() {
    String script =
        """
        tar -xf tar/usr/share/doc/allot/licenses/glibc/wrapper-source.tar.gz &&
          make -s -C native/wrapper CFLAGS=-O1 target/allot && cp native/wrapper/target/allot tar/usr/bin/ &&
          tar/usr/bin/allot eval '6 * 7'
        """;

    assertThat(SANDBOX.shell(script).run().succeeded().lines()).containsExactly("42");
  }

  @Test
  void theRpmHasTheFilesOfTheDebianPackage() {
    String script =
        """
        list() { find "$1" ! -type d -printf '%P %m %l\\n' | sed 's,^lib/,usr/lib/,' | sort; }
        list deb >deb.list; list rpm >rpm.list; diff deb.list rpm.list | grep '^[<>]' | cut -d ' ' -f 1,2
        diff -rq deb/usr/lib/allot rpm/usr/lib/allot; diff -rq deb/lib/systemd rpm/usr/lib/systemd
        """;

    assertThat(SANDBOX.shell(script).run().succeeded().lines())
        .containsExactly(
            "< usr/share/doc/allot/changelog.gz",
            "< usr/share/doc/allot/copyright",
            "< usr/share/lintian/overrides/allot");
  }

  @Test
  void theRpmIsOneThatRhel9Takes() {
    assertThat(rpm("-Kv"))
        .contains("    Header SHA256 digest: OK", "    Payload SHA256 digest: OK");
    assertThat(rpm("-qp", "--qf", "%{NAME} %{VERSION} %{FILEDIGESTALGO}\n"))
        .containsExactly("allot " + Version.NUMBER + " 8"); // SHA-256
    assertThat(rpm("-qpR")).contains("libc.so.6(GLIBC_2.34)(64bit)", "systemd");
    assertThat(rpm("-qp", "--qf", "[%{FILENAMES} %{FILEFLAGS:fflags}\n]"))
        .contains("/etc/allot/allot.conf cn", "/usr/share/doc/allot/LICENSE l")
        .as("a directory of the system's, which it must not own")
        .allMatch(line -> line.contains("/allot"));
  }
}
