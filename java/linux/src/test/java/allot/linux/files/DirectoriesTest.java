package allot.linux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.linux.process.Self;
import allot.linux.sys.Descriptor;
import allot.linux.sys.Native;
import allot.linux.testing.Lab;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DirectoriesTest {
  @RegisterExtension final Lab lab = new Lab();

  private Path path(String name) {
    return lab.directory().resolve(name);
  }

  @Test
  void aDirectoryHasOneAgentAtATime() throws Exception {
    Closeable first = Directories.claim(path("var/state"), true);
    lab.output("ln -s var/../var/state link");
    assertThatThrownBy(() -> Directories.claim(path("link"), false))
        .hasMessageContaining("another agent is using");
    assertThat(lab.output("stat -c %a var var/state var/state/lock")).isEqualTo("755\n755\n600");
    first.close();
    Directories.claim(path("link"), false).close();
    assertThat(lab.output("stat -c %a var/state")).isEqualTo("755");
  }

  @Test
  void aDirectoryThatOthersCouldChangeIsRefused() throws Exception {
    lab.output(
        "mkdir -m 777 open; mkdir -m 1777 sticky; ln -s open/state link; ln -s loop loop; :>file");
    for (String name : new String[] {"open", "open/state", "link", "sticky"}) {
      assertThatThrownBy(() -> Directories.claim(path(name), true))
          .hasMessageContaining("other users can write");
    }
    assertThat(path("open")).isEmptyDirectory();
    assertThatThrownBy(() -> Directories.claim(path("loop"), true))
        .hasMessageContaining("symbolic links");
    assertThatThrownBy(() -> Directories.claim(path("file"), true))
        .hasMessageContaining("Not a directory");
    Directories.claim(path("sticky/state"), true).close();
  }

  @Test
  @Tag("kernel")
  void anotherUsersDirectoryIsPrivateAndCannotBeClaimed() throws Exception {
    Directories.makePrivate(path("theirs"), 65534, 65533);
    assertThat(lab.output("stat -c '%a %u %g' theirs")).isEqualTo("700 65534 65533");
    assertThatThrownBy(() -> Directories.claim(path("theirs/state"), true))
        .hasMessageContaining("theirs belongs to uid 65534");
  }

  @Test
  void makePrivateFollowsNoLink() throws Exception {
    lab.output("mkdir -m 755 other; ln -s other link");
    assertThatThrownBy(() -> Directories.makePrivate(path("link"), Self.uid(), 0))
        .isInstanceOf(IOException.class);
    assertThat(lab.output("stat -c %a other")).isEqualTo("755");
  }

  @Test
  void removalTakesAnyNamesAndFollowsNoLink() throws Exception {
    lab.output(
        """
        mkdir -p kept tree/a/b tree/c "tree/$(printf '\\377\\n')/d"; echo precious >kept/file
        ln -s ../../kept tree/a/link; ln -s kept link; mkfifo tree/c/pipe
        cd tree/c; seq 2000 | xargs touch
        """);
    for (String name : new String[] {"tree", "link", "missing"}) {
      Directories.removeTree(path(name));
    }
    assertThat(lab.output("ls; cat kept/file")).isEqualTo("kept\nsocket\nspecimen\nprecious");
  }

  @Test
  void removalGoesDeeperThanAnyPath() throws Exception {
    SmallFiles.mkdir(path("deep").toString());
    Descriptor here = Descriptor.open(path("deep").toString(), Native.DIRECTORY);
    for (int depth = 0; depth < 5000; depth++) {
      try (Descriptor parent = here) {
        Native.mkdir(parent.fd(), Native.bytes("d"), 0700);
        here = Descriptor.of(Native.open(parent.fd(), Native.bytes("d"), 0, 0), "d");
      }
    }
    here.close();
    Directories.removeTree(path("deep"));
    assertThat(path("deep")).doesNotExist();
  }

  @Test
  @Tag("kernel")
  void removalEntersNoMount() throws Exception {
    lab.output(
        "mkdir -p kept tree/mounted tree/other; seq 100000 >kept/file; mount --bind kept tree/mounted");
    lab.afterwards(() -> lab.output("umount tree/mounted"));
    assertThat(Directories.usedBytes(path("tree"))).isLessThan(100_000);
    assertThatThrownBy(() -> Directories.removeTree(path("tree")))
        .hasMessageContaining("cannot remove mounted in");
    assertThat(path("kept/file")).exists();
    assertThat(path("tree/other")).doesNotExist();
  }

  @Test
  void usedSpaceIsWhatDuSays() throws Exception {
    lab.output(
        """
        mkdir -p tree/a/b; seq 100000 >tree/a/file; ln tree/a/file tree/a/b/again
        truncate -s 1G tree/sparse; ln -s ../specimen tree/link
        """);
    assertThat(Directories.usedBytes(path("tree")))
        .asString()
        .isEqualTo(lab.output("du -sB1 tree | cut -f1"));
  }

  @Test
  void neitherModesNorTheUmaskStopAnOrdinaryUser() throws Exception {
    String script =
        "cd home; mkdir -p tree/a/b; :>tree/a/b/c; chmod 0 tree/a/b; chmod 500 tree/a; chmod 0 tree; umask 077; ";
    lab.output(
        "mkdir -m 777 home; " + Lab.withoutRoot() + "sh -c \"$1\"",
        script + lab.java(UnderUmask.class));
    assertThat(lab.output("cd home; stat -c '%n %a' * */*")).isEqualTo("made 755\nmade/file 644");
    assertThat(path("home/made/file")).hasSize(UnderUmask.SIZE);
  }

  static final class UnderUmask {
    static final int SIZE = 3 * Native.CHUNK + 1;

    public static void main(String[] arguments) throws IOException {
      Directories.removeTree(Path.of("tree"));
      SmallFiles.mkdir("made");
      SmallFiles.write("made/file", new byte[2 * SIZE]);
      SmallFiles.write("made/file", new byte[SIZE]);
      SmallFiles.write("made/gone", new byte[0]);
      SmallFiles.unlink("made/gone");
      SmallFiles.unlink("missing");
    }
  }
}
