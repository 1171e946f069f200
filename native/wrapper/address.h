/* Which agent a client talks to, and connecting to it. */
#pragma once

#include <stdbool.h>

#define SYSTEM_SOCKET "/run/allot/socket"

enum agent_kind { NAMED_AGENT, SYSTEM_AGENT, PERSONAL_AGENT };

struct address {
  enum agent_kind kind;
  const char *socket;
  const char *directory; /* a personal agent's: its socket, lock, log and jobs' ads are there */
};

/* How long a client waits for an agent that is down, unless it holds a place in the queue. */
#define BRIEF_WAIT_MS 3000

/* And how long for one that it has had, and lost. */
#define RECONNECT_MS 600000

struct address choose_address(void);

/* Makes the directory of the user's personal agents, and exits unless it is theirs alone. */
void secure_personal_directories(void);

/* A connection, or -1 with errno set if the agent is down or shuts us out. Exits otherwise. */
int try_connect(const struct address *address);

bool is_in_batch_job(void);

/* Whether a batch system or a pilot chose the caller's CPUs, as its variables show. */
bool cpus_are_allocated(void);

/* Holds, for life, the lock that systemd-tmpfiles honours, since the agent may be down. */
void keep_state_from_ageing(const struct address *address);
