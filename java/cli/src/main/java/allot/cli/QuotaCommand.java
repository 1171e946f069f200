package allot.cli;

import allot.cli.client.AgentClient;
import allot.cli.client.Query;
import allot.cli.view.AdView;
import allot.cli.view.QuotaTable;
import allot.core.InputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = "allot quota [NAME...] " + Listing.SYNOPSIS,
    description = "Shows each quota and concurrency limit with its use, and users' fair share.",
    preprocessor = Listing.StyleSuffix.class)
final class QuotaCommand extends AgentCall {
  @Parameters(paramLabel = "NAME", description = "Only these groups, users or limits.")
  private List<String> names = new ArrayList<>();

  @Mixin private Listing listing = new Listing();

  @Override
  public Integer call() throws IOException, InputException {
    listing.check();
    List<AdView> shown = new ArrayList<>();
    for (AdView ad : views(Query.QUOTAS, AgentClient.find().askOrStart(Query.QUOTAS.message()))) {
      if ((names.isEmpty() || names.stream().anyMatch(ad.text("Name")::equalsIgnoreCase))
          && listing.admits(ad)) {
        shown.add(ad);
      }
    }
    print(listing.render(shown).orElseGet(() -> QuotaTable.render(shown)));
    return 0;
  }
}
