package allot.core.machine;

import allot.classad.ClassAd;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * A resource that the configuration declares.
 *
 * @param ids empty if it is only counted; without the offline ones, as is the total
 * @param variables what a job is told of its ids
 * @param unassigned the value of those variables for a job that holds no id
 */
public record CustomResource(
    String name,
    long total,
    List<String> ids,
    List<String> offline,
    List<Variable> variables,
    Optional<String> unassigned,
    Map<String, ClassAd> propertiesById) {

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

  /** The variables to set for a job. Any other of {@link #environmentNames} is to be removed. */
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

  public List<String> environmentNames() {
    String[] names = new String[variables.size()];
    for (int i = 0; i < names.length; i++) {
      names[i] = variables.get(i).name();
    }
    return List.of(names);
  }

  /** What the inventory said of this id, over what it said of them all. */
  public ClassAd properties(String id) {
    return propertiesById.getOrDefault(id, ClassAd.EMPTY);
  }
}
