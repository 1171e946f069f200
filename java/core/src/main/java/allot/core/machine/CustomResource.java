package allot.core.machine;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.core.resource.Amounts;
import allot.core.resource.Share;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A resource that the configuration declares.
 *
 * @param ids empty if it is only counted; without the offline ones, as is the total
 * @param variables what a job is told of its ids
 * @param unassigned the value of those variables for a job that holds no id
 * @param countFault why a resource that is only counted is offline, if it is
 */
public record CustomResource(
    String name,
    long total,
    List<String> ids,
    List<String> offline,
    List<Variable> variables,
    Optional<String> unassigned,
    Map<String, ClassAd> propertiesById,
    @Nullable String countFault) {

  /** The property of an id that has failed. It stays among the ids, and is not granted. */
  public static final String FAULT = "OfflineReason";

  /** An environment variable, and how it spells each id. */
  public record Variable(String name, Map<String, String> spellings) {
    public Variable {
      spellings = Map.copyOf(spellings);
    }
  }

  public CustomResource {
    ids = List.copyOf(ids);
    offline = List.copyOf(offline);
    variables = List.copyOf(variables);
    propertiesById = Map.copyOf(propertiesById);
  }

  /** With these ids, whose number becomes the total. */
  public CustomResource withIds(List<String> online, List<String> others) {
    return new CustomResource(
        name, online.size(), online, others, variables, unassigned, propertiesById, countFault);
  }

  public CustomResource withProperties(Map<String, ClassAd> byId) {
    return new CustomResource(name, total, ids, offline, variables, unassigned, byId, countFault);
  }

  public CustomResource withCountFault(String reason) {
    return new CustomResource(
        name, total, ids, offline, variables, unassigned, propertiesById, reason);
  }

  /** The part of a slot's share of this resource that has failed or has been taken offline. */
  public Share failedIn(Share share) {
    return countFault == null
        ? Share.of(name, failedAmong(share.idsOf(name)))
        : Share.NONE.withAmounts(Amounts.NONE.with(name, share.amounts().get(name)));
  }

  /** The variables to set for a job. Any other of {@link #variables} is to be removed. */
  public Map<String, String> environment(List<String> assignedIds) {
    Map<String, String> environment = new LinkedHashMap<>();
    for (Variable variable : variables) {
      if (!assignedIds.isEmpty()) {
        StringJoiner value = new StringJoiner(",");
        for (String id : assignedIds) {
          value.add(variable.spellings().getOrDefault(id, id));
        }
        environment.put(variable.name(), value.toString());
      } else if (unassigned.isPresent()) {
        environment.put(variable.name(), unassigned.get());
      }
    }
    return environment;
  }

  /** Why an id has failed, or null if it has not. */
  public @Nullable String faultOf(String id) {
    return properties(id).lookup(FAULT) instanceof Expr.Literal reason
        ? reason.value().string().orElse(null)
        : null;
  }

  public List<String> failedAmong(List<String> some) {
    List<String> failed = new ArrayList<>(0);
    for (String id : some) {
      if (faultOf(id) != null) {
        failed.add(id);
      }
    }
    return failed;
  }

  /** An id's properties with that fault, or with none. */
  public static ClassAd withFault(ClassAd properties, @Nullable String fault) {
    ClassAd.Builder changed = properties.toBuilder();
    return (fault == null ? changed.remove(FAULT) : changed.put(FAULT, fault)).build();
  }

  /** What the inventory said of this id, over what it said of them all. */
  public ClassAd properties(String id) {
    return propertiesById.getOrDefault(id, ClassAd.EMPTY);
  }
}
