package allot.cli;

import java.util.concurrent.Callable;

/** A command as {@code allot --help} lists it. Its class is looked into only when it is named. */
record Subcommand(String name, Class<? extends Callable<Integer>> type, String summary) {}
