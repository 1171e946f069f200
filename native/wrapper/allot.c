/* allot: handles `run`, `exec`, `attach` and `submit -- COMMAND` itself, and hands the rest to Java. */
#include "attach.h"
#include "environment.h"
#include "java.h"
#include "launch.h"
#include "personal.h"
#include "render.h"
#include "spawned.h"
#include "starter.h"
#include "submit.h"

static bool talks_to_agent(const char *command) {
  return command[0] != '-' && !is(command, "help") && !is(command, "agent") &&
         !is(command, "config") && !is(command, "eval") && !is(command, "unfence");
}

static bool agent_may_render(const char *command) {
  return is(command, "status") || is(command, "queue") || is(command, "quota") ||
         is(command, "wait");
}

int main(int argc, char **argv) {
  const char *command = argc > 1 ? argv[1] : "help";
  if (is(command, "run") || is(command, "exec")) launch(parse_options(argc - 1, argv + 1));
  if (is(command, "submit") && submits_command(argv + 1)) submit_command(argc - 1, argv + 1);
  if (is(command, "attach")) attach(argv + 1);
  if (is(command, "--run-submitted-job")) run_submitted_jobs();

  plug_standard_descriptors(0);
  forget_ended_job();
  struct address address = choose_address();
  if (is(command, "--start-personal-agent")) {
    if (address.kind != PERSONAL_AGENT)
      fail(EXIT_REFUSED, "the agent to use here is the one at %s", address.socket);
    connect_starting_personal_agent(&address, false, NULL);
    return 0;
  }
  if (address.kind == PERSONAL_AGENT && talks_to_agent(command)) secure_personal_directories();
  const char *const *arguments = (const char *const *)argv + 1;
  struct list java_flags = fork_starter(arguments);
  if (agent_may_render(command)) render_in_agent(&address, arguments, &java_flags);
  exec_java(&address, java_flags, arguments);
}
