package allot.linux.user;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * The machine's users and groups. A name is a user's, or {@code @} and a group's. Any call may
 * hang, and one that finds nothing may only have failed to reach a directory server.
 */
public interface NameService {
  Optional<Account> account(int uid) throws IOException;

  Optional<Account> account(String user) throws IOException;

  /** The service's own spelling of a name, if it knows the name. */
  Optional<String> canonical(String name) throws IOException;

  /** Those that the group's own entry lists. */
  List<String> members(String group) throws IOException;

  /** Whether /etc/passwd or /etc/group has the name. */
  boolean isLocal(String name) throws IOException;

  /** Whether the machine is set up to ask a directory server for users. */
  boolean usesDirectory() throws IOException;
}
