package allot.core.config;

import allot.core.InputException;
import allot.core.Place;
import java.util.List;
import java.util.Optional;

/** The files and commands that a configuration names. Each call gives the place that names one. */
public interface Sources {
  /** What a command wrote to its standard output, and how it ended. */
  record Output(String text, int status) {}

  /** The file's text, or empty if there is no such file. */
  Optional<String> read(String path, Place place) throws InputException;

  /** The names of the files in a directory, or empty if there is no such directory. */
  Optional<List<String>> list(String directory, Place place) throws InputException;

  /** Runs a command to its end; empty if there is no such program. */
  Optional<Output> run(List<String> command, Place place) throws InputException;
}
