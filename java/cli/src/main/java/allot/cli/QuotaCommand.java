package allot.cli;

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
final class QuotaCommand extends BaseCommand {
  @Parameters(paramLabel = "NAME", description = "Only these groups, users or limits.")
  private List<String> names = List.of();

  @Mixin private Listing listing = new Listing();

  @Override
  int call() throws IOException, InputException {
    listing.check(session);
    List<AdView> ads = new ArrayList<>(Query.adsIn(session.askOrStart(Query.QUOTAS.message())));
    // A name with no line of its own, or a user's, comes under the defaults.
    boolean defaults =
        names.stream()
            .anyMatch(
                name ->
                    ads.stream()
                        .filter(ad -> ad.text("Name").equalsIgnoreCase(name))
                        .allMatch(ad -> ad.text("Kind").equals("user")));
    ads.removeIf(
        ad ->
            !names.isEmpty()
                && !(defaults && ad.has("IsDefault"))
                && names.stream().noneMatch(ad.text("Name")::equalsIgnoreCase));
    print(listing.render(ads, QuotaTable::render));
    return 0;
  }
}
