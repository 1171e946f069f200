package allot.agent.state;

import allot.linux.user.Account;
import allot.linux.user.AccountCache;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the name service has said, for an agent that starts while the directory is down. */
public record StoredAccounts(Path state) {
  private static final int VERSION = 1;
  private static final String USER = "User.";
  private static final String NAME = "Name.";

  public AccountCache.Contents read() throws IOException {
    Path file = state.resolve(StateDirectory.ACCOUNTS);
    return Fields.readOrWarn(file, VERSION, StoredAccounts::parse, "every user is looked up afresh")
        .orElse(new AccountCache.Contents(Map.of(), Map.of()));
  }

  private static AccountCache.Contents parse(Fields in) throws IOException {
    Map<Integer, Account> accounts = new HashMap<>();
    Map<String, AccountCache.Name> names = new HashMap<>();
    for (String n : in.under(USER)) {
      int uid = (int) in.number("Uid." + n);
      Set<String> groups = Set.copyOf(List.of(in.text("Groups." + n).split(":", -1)));
      accounts.put(uid, new Account(uid, (int) in.number("Gid." + n), in.text(USER + n), groups));
    }
    for (String n : in.under(NAME)) {
      names.put(
          in.text(NAME + n),
          new AccountCache.Name(
              in.text("Canonical." + n), in.flag("Local." + n), in.number("Missing." + n)));
    }
    return new AccountCache.Contents(accounts, names);
  }

  public void write(AccountCache.Contents contents) throws IOException {
    Fields.Writer out = new Fields.Writer(VERSION);
    int n = 0;
    for (Account account : contents.accounts().values()) {
      n++;
      out.text(USER + n, account.name())
          .number("Uid." + n, Integer.toUnsignedLong(account.uid()))
          .number("Gid." + n, Integer.toUnsignedLong(account.gid()))
          .text("Groups." + n, String.join(":", account.groups()));
    }
    for (Map.Entry<String, AccountCache.Name> name : contents.names().entrySet()) {
      n++;
      out.text(NAME + n, name.getKey())
          .text("Canonical." + n, name.getValue().canonical())
          .flag("Local." + n, name.getValue().local())
          .number("Missing." + n, name.getValue().missingSince());
    }
    out.store(state.resolve(StateDirectory.ACCOUNTS));
  }
}
