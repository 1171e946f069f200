package allot.dist;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.eclipse.packager.rpm.deps.RpmDependencyFlags.EQUAL;
import static org.eclipse.packager.rpm.deps.RpmDependencyFlags.LESS;
import static org.eclipse.packager.rpm.deps.RpmDependencyFlags.RPMLIB;

import allot.cli.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.packager.rpm.FileFlags;
import org.eclipse.packager.rpm.RpmTag;
import org.eclipse.packager.rpm.RpmVersion;
import org.eclipse.packager.rpm.build.BuilderContext;
import org.eclipse.packager.rpm.build.BuilderOptions;
import org.eclipse.packager.rpm.build.DigestAlgorithm;
import org.eclipse.packager.rpm.build.FileInformation;
import org.eclipse.packager.rpm.build.RpmBuilder;
import org.eclipse.packager.rpm.build.RpmFileNameProvider;
import org.eclipse.packager.rpm.coding.PayloadCoding;
import org.eclipse.packager.rpm.header.Header;

/** Writes the RPM, for RHEL 9 and its kin, from a tree of the files as they are installed. */
public final class Rpm {
  /** Those of allot and of all that licenses/README.md lists. */
  private static final String LICENSES =
      "Apache-2.0 AND BSD-2-Clause AND BSD-3-Clause AND CDDL-1.0 AND EPL-2.0"
          + " AND LGPL-2.1-or-later AND MIT AND MPL-2.0";

  /** On RHEL 9 only the system's Java, which may be 11, provides a plain jre-headless. */
  private static final String JAVA = "(jre-21-headless or jre-17-headless or jre-25-headless)";

  private static final List<String> TOOLS =
      List.of("bash", "coreutils", "findutils", "gawk", "grep", "sed", "systemd", "util-linux");

  private static final Pattern LICENSE =
      Pattern.compile("/usr/share/doc/allot/(LICENSE|NOTICE|licenses/.*)");

  private Rpm() {}

  /** Takes TREE SCRIPTLETS DESTINATION ARCHITECTURE GLIBC PACKAGER DESCRIPTION. */
  public static void main(String[] arguments) throws IOException {
    RpmVersion version = new RpmVersion(null, Version.NUMBER, "1");
    try (RpmBuilder rpm =
        new RpmBuilder("allot", version, arguments[3], Path.of(arguments[2]), options())) {
      describe(rpm, arguments[5], arguments[6]);
      addDependencies(rpm, arguments[4]);
      addScriptlets(rpm, Path.of(arguments[1]));
      Path tree = Path.of(arguments[0]);
      try (Stream<Path> files = Files.walk(tree)) {
        for (Path file : files.sorted().toList()) {
          add(rpm.newContext(), "/" + tree.relativize(file), file);
        }
      }
      rpm.build();
    }
  }

  private static BuilderOptions options() {
    BuilderOptions options = new BuilderOptions();
    options.setFileNameProvider(RpmFileNameProvider.DEFAULT_FILENAME_PROVIDER);
    // The default, MD5, cannot be installed in FIPS mode.
    options.setFileDigestAlgorithm(DigestAlgorithm.SHA256);
    // Most of it is jars, which are compressed already.
    options.setPayloadCoding(PayloadCoding.GZIP);
    options.setPayloadFlags("1");
    return options;
  }

  /** The description's first line is the summary. */
  private static void describe(RpmBuilder rpm, String packager, String description) {
    String[] parts = description.split("\n", 2);
    RpmBuilder.PackageInformation information = rpm.getInformation();
    information.setSummary(parts[0]);
    information.setDescription(parts[1]);
    information.setLicense(LICENSES);
    information.setPackager(packager);
    // Without this tag, rpm and createrepo take it for a source package.
    information.setSourcePackage("allot-" + rpm.getVersion() + ".src.rpm");
  }

  private static void addDependencies(RpmBuilder rpm, String glibc) {
    rpm.addRequirement(JAVA, null);
    rpm.addRequirement("rpmlib(RichDependencies)", "4.12.0-1", RPMLIB, LESS, EQUAL);
    rpm.addRequirement("libc.so.6(GLIBC_" + glibc + ")(64bit)", null);
    TOOLS.forEach(tool -> rpm.addRequirement(tool, null));
    // dnf takes this as its choice among the Javas.
    rpm.addSuggests("java-21-openjdk-headless", null);
    rpm.addSuggests("bash-completion", null);
  }

  private static void addScriptlets(RpmBuilder rpm, Path scripts) throws IOException {
    rpm.setPostInstallationScript(Files.readString(scripts.resolve("post")));
    rpm.setPostTransactionScript(Files.readString(scripts.resolve("posttrans")));
    rpm.setPreRemoveScript(Files.readString(scripts.resolve("preun")));
    rpm.setPostRemoveScript(Files.readString(scripts.resolve("postun")));
    String trigger = Files.readString(scripts.resolve("java-trigger"));
    rpm.setHeaderCustomizer(header -> addFileTrigger(header, "/usr/lib/jvm", trigger));
  }

  /** A %transfiletriggerin. The library has no names for its tags, which are from rpmtag.h. */
  private static void addFileTrigger(Header<RpmTag> header, String prefix, String script) {
    header.putStringArray(5076, script); // TRANSFILETRIGGERSCRIPTS
    header.putStringArray(5077, "/bin/sh"); // SCRIPTPROG
    header.putStringArray(5079, prefix); // NAME
    header.putInt(5080, 0); // INDEX
    header.putStringArray(5081, ""); // VERSION
    header.putInt(5082, 1 << 16); // FLAGS: RPMSENSE_TRIGGERIN
    header.putInt(5085, 1_000_000); // PRIORITIES: the default
  }

  private static void add(BuilderContext rpm, String name, Path file) throws IOException {
    FileInformation information = new FileInformation();
    information.setTimestamp(Files.getLastModifiedTime(file, NOFOLLOW_LINKS).toInstant());
    information.setMode(
        (short) ((int) Files.getAttribute(file, "unix:mode", NOFOLLOW_LINKS) & 0777));
    rpm.setDefaultInformationProvider((target, source, type) -> information);
    if (Files.isSymbolicLink(file)) {
      rpm.addSymbolicLink(name, Files.readSymbolicLink(file).toString());
    } else if (Files.isRegularFile(file)) {
      information.setFileFlags(flags(name));
      rpm.addFile(name, file);
    } else if (name.contains("/allot")) { // directories such as /usr/bin are other packages'
      rpm.addDirectory(name);
    }
  }

  private static Set<FileFlags> flags(String name) {
    if (name.startsWith("/etc/")) {
      return Set.of(FileFlags.CONFIGURATION, FileFlags.NOREPLACE);
    }
    if (LICENSE.matcher(name).matches()) {
      return Set.of(FileFlags.LICENSE);
    }
    return name.matches("/usr/share/(doc|man)/.*") ? Set.of(FileFlags.DOC) : Set.of();
  }
}
