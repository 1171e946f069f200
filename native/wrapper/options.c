#include "options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runnable.h"

enum {
  NAME = 256, WHOLE_CORES, GPU_MEMORY, GPU_NUMBERS, SIGNAL, PREEMPTIBLE,
  REQUIREMENTS, WAIT, NO_WAIT, ENV, ENV_CLEAR, KEEP, REFUSAL_FILE,
  USAGE, DETACH, INPUT, OUTPUT, ERROR, /* for run alone */
  EACH, FIRST_HOW, /* for submit alone */
};

static const char SHORT_OPTIONS[] = "+:c:m:d:g:r:t:G:a:f:qh";
static const struct option LONG_OPTIONS[] = {
    {"cpus", required_argument, NULL, 'c'},
    {"whole-cores", no_argument, NULL, WHOLE_CORES},
    {"memory", required_argument, NULL, 'm'},
    {"disk", required_argument, NULL, 'd'},
    {"gpus", required_argument, NULL, 'g'},
    {"gpu-memory", required_argument, NULL, GPU_MEMORY},
    {"gpu-numbers", no_argument, NULL, GPU_NUMBERS},
    {"resource", required_argument, NULL, 'r'},
    {"time", required_argument, NULL, 't'},
    {"signal", required_argument, NULL, SIGNAL},
    {"preemptible", no_argument, NULL, PREEMPTIBLE},
    {"group", required_argument, NULL, 'G'},
    {"name", required_argument, NULL, NAME},
    {"requirements", required_argument, NULL, REQUIREMENTS},
    {"append", required_argument, NULL, 'a'},
    {"file", required_argument, NULL, 'f'},
    {"wait", required_argument, NULL, WAIT},
    {"no-wait", no_argument, NULL, NO_WAIT},
    {"env", required_argument, NULL, ENV},
    {"env-clear", no_argument, NULL, ENV_CLEAR},
    {"keep", required_argument, NULL, KEEP},
    {"refusal-file", required_argument, NULL, REFUSAL_FILE},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {"usage", no_argument, NULL, USAGE},
    {"detach", no_argument, NULL, DETACH},
    {"input", required_argument, NULL, INPUT},
    {"output", required_argument, NULL, OUTPUT},
    {"error", required_argument, NULL, ERROR},
    {0},
};

/* A table of their own, so that they make no abbreviation of `allot run` ambiguous. */
static const struct option HOW_OPTIONS[] = {
    {"array", required_argument, NULL, FIRST_HOW},
    {"after", required_argument, NULL, FIRST_HOW + 1},
    {"after-any", required_argument, NULL, FIRST_HOW + 2},
    {"begin", required_argument, NULL, FIRST_HOW + 3},
    {"hold", no_argument, NULL, FIRST_HOW + 4},
    {"priority", required_argument, NULL, FIRST_HOW + 5},
    {"retries", required_argument, NULL, FIRST_HOW + 6},
    {"no-rerun", no_argument, NULL, FIRST_HOW + 7},
    {"on-end", required_argument, NULL, FIRST_HOW + 8},
    {"inside", no_argument, NULL, FIRST_HOW + 9},
    {"each", required_argument, NULL, EACH},
};

static const char RUN_SYNOPSIS[] =
    "Usage: allot run [OPTION]... [--] [COMMAND [ARGUMENT]...]\n"
    "Waits for a slot and runs COMMAND in it. With no COMMAND, it runs your $SHELL.\n";
static const char EXEC_SYNOPSIS[] =
    "Usage: allot exec [OPTION]... [--] COMMAND [ARGUMENT]...\n"
    "Waits for a slot and becomes COMMAND in it, with the same process id.\n";
static const char COMMON_HELP[] =
    "\nThe request:\n"
    "  -c, --cpus N             the number of CPUs\n"
    "      --whole-cores        make -c count whole cores, not hardware threads\n"
    "  -m, --memory SIZE        memory, as in 512M or 1.5G; with MIN..MAX or auto, it follows use\n"
    "  -d, --disk SIZE          scratch space, which becomes the job's TMPDIR\n"
    "  -g, --gpus N             the number of GPUs, or a share of one such as 0.25\n"
    "      --gpu-memory SIZE    a share of one GPU, with this much of its memory\n"
    "      --gpu-numbers        put numbers in CUDA_VISIBLE_DEVICES, not UUIDs\n"
    "  -r, --resource NAME=N    an amount of any other resource of the machine\n"
    "  -t, --time TIME          the time limit: 90, 90s, 15m, 2h, 1d or 1:30:00\n"
    "      --signal NAME@TIME   send a signal that long before the time limit, as in USR1@5m\n"
    "      --preemptible        use what is kept for others, and be stopped when they need it\n"
    "  -G, --group NAME         the accounting group\n"
    "      --name TEXT          a name to show in the queue\n"
    "      --requirements EXPR  a ClassAd expression that the slot must satisfy\n"
    "  -a, --append LINE        add any line of an HTCondor submit file to the request\n"
    "  -f, --file FILE          take the request from a submit file's first job\n"
    "\nStarting:\n"
    "      --no-wait            exit with 75 unless the job can start now\n"
    "      --wait TIME          exit with 75 unless it can start within TIME\n"
    "      --env NAME[=VALUE]   set a variable for the job, or keep it through --env-clear\n"
    "      --env-clear          give the job none of your variables, except allot's own\n"
    "      --keep NAME          leave a variable as it is, even one that allot sets\n"
    "      --refusal-file FILE  if allot itself exits with 75 or 125, write the reason there too\n"
    "  -q, --quiet              print only refusals and the cause of a kill\n"
    "  -h, --help               print this help\n";
static const char RUN_HELP[] =
    "      --usage              at the end, print what the job used and what to ask for next time\n"
    "      --detach             queue the job in the background and print its number\n"
    "      --input FILE         a detached job's standard input; /dev/null by default\n"
    "      --output FILE        its standard output; /dev/null by default\n"
    "      --error FILE         its standard error; /dev/null by default\n";
static const char STATUS_HELP[] =
    "\nThe exit status is the job's, or 75 for not now, 124 for the time limit, 125 for a\n"
    "refusal or a failure, 126 or 127 if COMMAND cannot be run or found, 137 for memory.\n";

static _Noreturn void print_help(bool run) {
  const char *text = format("%s%s%s%s", run ? RUN_SYNOPSIS : EXEC_SYNOPSIS, COMMON_HELP,
                            run ? RUN_HELP : "", STATUS_HELP);
  _exit(write_all(STDOUT_FILENO, text, strlen(text)) ? 0 : EXIT_REFUSED);
}

static _Noreturn void misused(const struct options *options, const char *cause) {
  const char *command = options->submitting ? "submit" : options->supervised ? "run" : "exec";
  fail(EXIT_REFUSED, "%s; see `allot %s --help`", cause, command);
}

static const char *long_name(int code) {
  const struct option *option = LONG_OPTIONS;
  while (option->val != code) option++;
  return option->name;
}

/* Returns false for an option that means to `allot submit` what it does to the others. */
static bool take_for_submit(struct options *options, int code) {
  if (code >= FIRST_HOW) {
    const struct option *how = &HOW_OPTIONS[code - FIRST_HOW];
    list_add(&options->how, format("%s=%s", how->name, how->has_arg ? optarg : "yes"));
  } else if (code == 'o' || code == OUTPUT || code == ERROR) {
    list_add(&options->how, format("%s=%s", code == ERROR ? "error" : "output", optarg));
  } else if (code == EACH) {
    if (options->each) misused(options, "only one --each can be given");
    options->each = optarg;
  } else if (code == WAIT || code == NO_WAIT) {
    misused(options, format("--%s is not for submitted jobs, which wait until they can start; "
                            "`allot wait` waits for their end", long_name(code)));
  } else {
    return false;
  }
  return true;
}

/* `word` is the argument in which getopt found the option. */
static void take(struct options *options, int code, const char *word) {
  if (options->submitting && take_for_submit(options, code)) return;
  if (code >= USAGE && !options->supervised)
    misused(options, format("--%s is an option of `allot run` only", long_name(code)));
  switch (code) {
    case '?': misused(options, format("'%s' is not an option, or is short for several", word));
    case ':': misused(options, format("%s needs a value", word));
    case 'h':
      if (options->submitting) misused(options, "write --help in full");
      print_help(options->supervised);
    case 'q': options->quiet = true; break;
    case WHOLE_CORES: list_add(&options->request, "whole-cores=yes"); break;
    case PREEMPTIBLE: list_add(&options->request, "preemptible=yes"); break;
    case GPU_NUMBERS: list_add(&options->request, "gpu-numbers=yes"); break;
    case USAGE: options->usage = true; break;
    case DETACH: options->detach = true; break;
    case ENV_CLEAR: options->clear_environment = true; break;
    case NO_WAIT: options->wait = "none"; break;
    case REFUSAL_FILE: refusal_file = optarg; break;
    case KEEP:
      if (getenv(optarg)) list_add(&options->kept, format("%s=%s", optarg, getenv(optarg)));
      break;
    case WAIT: options->wait = optarg; break;
    case INPUT:
    case OUTPUT:
    case ERROR: options->streams[code - INPUT] = optarg; break;
    case 'f':
      if (options->file) misused(options, "only one --file can be given");
      options->file = optarg;
      break;
    case ENV:
      if (strcspn(optarg, "=") == 0)
        misused(options, format("--env takes NAME=VALUE or NAME, not '%s'", optarg));
      if (strchr(optarg, '=')) {
        list_add(&options->environment, format("%s", optarg));
        wipe(strchr(optarg, '=') + 1);
      } else if (getenv(optarg)) {
        list_add(&options->environment, format("%s=%s", optarg, getenv(optarg)));
      }
      break;
    case 'a':
      list_add(&options->request, format("%s=%s", long_name(code), optarg));
      wipe(optarg);
      break;
    default: list_add(&options->request, format("%s=%s", long_name(code), optarg));
  }
}

static char **default_command(const struct options *options) {
  static const char *shell[2];
  if (!options->supervised || options->detach) misused(options, "a command is needed");
  shell[0] = variable_or("SHELL", "/bin/sh");
  return (char **)shell;
}

static const char *last_path(const struct list *assignments, const char *otherwise) {
  for (size_t i = assignments->count; i-- > 0;) {
    if (starts_with(assignments->items[i], "PATH=")) return assignments->items[i] + strlen("PATH=");
  }
  return otherwise;
}

const char *search_path_of(const struct options *options) {
  const char *path = options->clear_environment ? NULL : getenv("PATH");
  return last_path(&options->kept, last_path(&options->environment, path));
}

struct options parse_options(int argc, char **argv) {
  struct options options = {.supervised = is(argv[0], "run"), .submitting = is(argv[0], "submit")};
  struct option all[COUNT(HOW_OPTIONS) + COUNT(LONG_OPTIONS)];
  memcpy(mempcpy(all, HOW_OPTIONS, sizeof HOW_OPTIONS), LONG_OPTIONS, sizeof LONG_OPTIONS);
  const char *letters = options.submitting ? format("%so:", SHORT_OPTIONS) : SHORT_OPTIONS;
  for (;;) {
    const char *word = argv[optind];
    int code = getopt_long(argc, argv, letters, options.submitting ? all : LONG_OPTIONS, NULL);
    if (code < 0) break;
    take(&options, code, word);
  }
  for (int fd = 0; fd < (int)COUNT(options.streams); fd++) {
    if (options.streams[fd] && !options.detach)
      misused(&options, format("--%s needs --detach", long_name(INPUT + fd)));
  }
  options.command = optind < argc ? argv + optind : default_command(&options);
  if (!options.submitting) {
    require_runnable(options.command[0], search_path_of(&options));
  } else if (!is(argv[optind - 1], "--")) {
    misused(&options, format("'%s' is not an option; a command goes after --", argv[optind]));
  }
  return options;
}
