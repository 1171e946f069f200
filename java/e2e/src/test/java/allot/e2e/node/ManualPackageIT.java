package allot.e2e.node;

import allot.e2e.harness.Sandbox;
import allot.e2e.manual.Page;
import allot.e2e.manual.Session;
import allot.e2e.manual.Setting;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The manual's way to install, upgrade and remove the package, and to install the tarball. */
@Tag("systemd")
class ManualPackageIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void theExamplesRun() {
    Node node = new Node(sandbox);
    node.prepareForPackages();
    node.root("cp %s %s .".formatted(Packages.deb(), Packages.tarball()));

    // apt refuses the guest's trimmed database of packages, and would only hand the file to dpkg.
    new Session(node.command("bash"), text -> {})
        .localized(text -> text.replace("apt-get install", "dpkg -i"))
        .play(Page.examples(Setting.ROOT));
  }

  /** The other tests of this boot install allot too. */
  @AfterEach
  void removeWhatWasInstalled() {
    new Node(sandbox)
        .root(
            """
            systemctl disable --now allot || true
            dpkg --purge allot
            rm -rf /opt/allot /etc/allot /run/allot /var/lib/allot /usr/bin/allot /usr/bin/allot-sh
            rm -f /etc/systemd/system/allot.service
            systemctl daemon-reload
            """);
  }
}
