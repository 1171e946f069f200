/* A libnvidia-ml for tests. It has only the versioned symbols, with NVML's layouts.
 *
 * Eight cards on minors 2 3 0 1 6 7 4 5. Cards 0 to 3 are near the lower half of the CPUs, and the
 * rest near the upper. NVLink joins 0-1, 2-3 and 4-5. Card 6 is older and smaller, and card 7 is in
 * MIG mode with two instances. Files beside the library steer it, and are read at every call:
 *
 *   no-mig     card 7 is a plain card
 *   driver     "unloaded", "mismatch", or "upgraded", which also swaps the minors in pairs
 *   records    the bytes in a process record: 16 or 32 in place of 24
 *   cardN      "fail", "hang", "crash", "hidden", "remapped", "remap-failed", "retiring",
 *              "recovering", "prohibited", "exclusive", "no-fabric" or "integrated"
 *   xidN       a number, raised once
 *   drawingN   the id of a process that holds 200 MiB for graphics
 *   use-UUID   lines of "PID MIB PERCENT"; the last for each living process counts
 */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OK, UNINITIALIZED, INVALID, NOT_SUPPORTED, NO_PERMISSION, NOT_FOUND = 6, TOO_SMALL };
enum { NOT_LOADED = 9, TIMEOUT, LOST = 15, MISMATCH = 18, WRONG_VERSION = 25, UNKNOWN = 999 };
enum { CARDS = 8, OLD_CARD = 6, MIG_CARD = 7, DEVICES = CARDS + 2, MOST_CLIENTS = 256 };

struct device {
  int card;
  int instance; /* 0 for a physical card */
};

struct pci {
  char legacy[16];
  unsigned domain, bus, device, device_id, subsystem_id;
  char id[32];
};

struct process {
  unsigned pid;
  uint64_t bytes;
  unsigned gpu_instance, compute_instance;
};

struct sample {
  unsigned pid;
  uint64_t micros;
  unsigned sm, memory, encoder, decoder;
};

struct memory_v2 {
  unsigned version;
  uint64_t total, reserved, free, used;
};

struct attributes {
  unsigned multiprocessors, engines[5], gpu_slices, compute_slices;
  uint64_t mib;
};

struct event {
  const struct device *device;
  uint64_t type, xid;
  unsigned gpu_instance, compute_instance;
};

struct field {
  unsigned id, scope;
  int64_t timestamp, latency;
  int type, code;
  uint64_t value;
};

struct fabric_v2 {
  unsigned version;
  unsigned char cluster[16];
  int status;
  unsigned clique;
  unsigned char state;
  unsigned health;
};

struct client {
  unsigned pid, mib, percent;
};

_Static_assert(sizeof(struct pci) == 68 && sizeof(struct process) == 24, "NVML's layout");
_Static_assert(sizeof(struct memory_v2) == 40 && sizeof(struct attributes) == 40, "NVML's layout");
_Static_assert(sizeof(struct sample) == 32 && sizeof(struct event) == 32, "NVML's layout");
_Static_assert(sizeof(struct field) == 40 && sizeof(struct fabric_v2) == 36, "NVML's layout");

static const unsigned MINORS[CARDS] = {2, 3, 0, 1, 6, 7, 4, 5};
static const struct device ALL[DEVICES] = {{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0},
                                           {5, 0}, {6, 0}, {7, 0}, {7, 1}, {7, 2}};
static bool initialized;

static const char *beside(const char *name) {
  static char path[4096];
  Dl_info self;
  dladdr(&initialized, &self);
  int directory = (int)(strrchr(self.dli_fname, '/') - self.dli_fname);
  snprintf(path, sizeof path, "%.*s/%s", directory, self.dli_fname, name);
  return path;
}

/* The first word of a control file, whose name ends in the number unless that is negative. */
static const char *told(const char *stem, int number) {
  static char word[32];
  char name[32];
  snprintf(name, sizeof name, number < 0 ? "%s" : "%s%d", stem, number);
  FILE *file = fopen(beside(name), "re");
  if (!file || fscanf(file, "%31s", word) != 1) word[0] = '\0';
  if (file) fclose(file);
  return word;
}

static bool is(const char *word, const char *other) { return strcmp(word, other) == 0; }

static bool card_is(const struct device *d, const char *word) {
  return is(told("card", d->card), word);
}

static bool has_instances(const struct device *d) {
  return d->card == MIG_CARD && access(beside("no-mig"), F_OK) != 0;
}

static int trouble(const struct device *d) {
  const char *state = told("card", d->card);
  if (is(state, "crash")) *(volatile int *)(uintptr_t)d->instance = 1;
  while (is(state, "hang")) pause();
  if (!initialized) return UNINITIALIZED;
  return is(state, "fail") ? LOST : is(state, "hidden") ? NO_PERMISSION : OK;
}

/* Returns from the caller unless the card is well, and then answers with the expression. */
#define ANSWER(d, expression)    \
  do {                           \
    int code = trouble(d);       \
    if (code != OK) return code; \
    return (expression);         \
  } while (0)

static int give(unsigned *out, unsigned value) {
  *out = value;
  return OK;
}

static int give_text(char *out, unsigned size, const char *text) {
  return (unsigned)snprintf(out, size, "%s", text) < size ? OK : TOO_SMALL;
}

static const char *uuid_of(const struct device *d) {
  static char uuid[64];
  snprintf(uuid, sizeof uuid, "%s-ca4d%d00%d-1111-2222-3333-444455556666",
           d->instance ? "MIG" : "GPU", d->instance, d->card);
  return uuid;
}

static uint64_t mib_of(const struct device *d) {
  return d->instance ? 10240u * d->instance : d->card == OLD_CARD ? 16384 : 81920;
}

static int give_pci(int card, struct pci *out) {
  *out = (struct pci){.bus = 0x1a + 0x10 * card};
  snprintf(out->id, sizeof out->id, "00000000:%02X:00.0", out->bus);
  return OK;
}

static unsigned clients_of(const struct device *d, struct client *all) {
  char name[80];
  snprintf(name, sizeof name, "use-%s", uuid_of(d));
  FILE *file = fopen(beside(name), "re");
  unsigned count = 0;
  struct client next;
  while (file && count < MOST_CLIENTS &&
         fscanf(file, "%u %u %u", &next.pid, &next.mib, &next.percent) == 3) {
    if (kill((pid_t)next.pid, 0) < 0 && errno == ESRCH) continue;
    unsigned at = 0;
    while (at < count && all[at].pid != next.pid) at++;
    all[at] = next;
    if (at == count) count++;
  }
  if (file) fclose(file);
  return count;
}

static struct client total_of(const struct device *d) {
  struct client all[MOST_CLIENTS], total = {0};
  for (unsigned i = clients_of(d, all); i-- > 0;) {
    total.mib += all[i].mib;
    total.percent += all[i].percent;
  }
  return total;
}

int nvmlInit_v2(void) {
  if (is(told("driver", -1), "unloaded")) return NOT_LOADED;
  if (is(told("driver", -1), "mismatch")) return MISMATCH;
  initialized = true;
  return OK;
}

int nvmlSystemGetDriverVersion(char *out, unsigned size) {
  return give_text(out, size, is(told("driver", -1), "upgraded") ? "560.28.03" : "550.54.15");
}

int nvmlSystemGetCudaDriverVersion_v2(unsigned *out) { return give(out, 12040); }

int nvmlDeviceGetCount_v2(unsigned *out) { return initialized ? give(out, CARDS) : UNINITIALIZED; }

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const struct device **out) {
  if (index >= CARDS) return INVALID;
  *out = &ALL[index];
  return trouble(*out);
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, const struct device **out) {
  unsigned domain, bus;
  if (sscanf(address, "%x:%x:00.0", &domain, &bus) != 2) return INVALID;
  return nvmlDeviceGetHandleByIndex_v2((bus - 0x1a) / 0x10, out);
}

int nvmlDeviceGetUUID(const struct device *d, char *out, unsigned size) {
  ANSWER(d, give_text(out, size, uuid_of(d)));
}

int nvmlDeviceGetName(const struct device *d, char *out, unsigned size) {
  static const char *const NAMES[] = {"Fake 80GB", "Fake 80GB MIG 1g.10gb", "Fake 80GB MIG 2g.20gb"};
  ANSWER(d, give_text(out, size, d->card == OLD_CARD ? "Fake 16GB" : NAMES[d->instance]));
}

int nvmlDeviceGetMinorNumber(const struct device *d, unsigned *out) {
  unsigned minor = MINORS[d->card] ^ is(told("driver", -1), "upgraded");
  ANSWER(d, d->instance ? INVALID : give(out, minor));
}

int nvmlDeviceGetPciInfo_v3(const struct device *d, struct pci *out) {
  ANSWER(d, give_pci(d->card, out));
}

int nvmlDeviceGetCudaComputeCapability(const struct device *d, unsigned *major, unsigned *minor) {
  *minor = d->card == OLD_CARD ? 5 : 0;
  ANSWER(d, give(major, d->card == OLD_CARD ? 7 : 9));
}

int nvmlDeviceGetEccMode(const struct device *d, unsigned *current, unsigned *pending) {
  *pending = 1;
  ANSWER(d, d->card == OLD_CARD ? NOT_SUPPORTED : give(current, 1));
}

/* Sound cards answer some questions so, above all in virtual machines. */
int nvmlDeviceGetMaxClockInfo(const struct device *d, unsigned clock, unsigned *out) {
  ANSWER(d, d->card == OLD_CARD ? UNKNOWN : clock == 1 ? give(out, 1980) : INVALID);
}

int nvmlDeviceGetRemappedRows(const struct device *d, unsigned *corrected, unsigned *uncorrected,
                              unsigned *pending, unsigned *failed) {
  *corrected = *uncorrected = 0;
  *failed = card_is(d, "remap-failed");
  ANSWER(d, give(pending, card_is(d, "remapped")));
}

int nvmlDeviceGetRetiredPagesPendingStatus(const struct device *d, unsigned *out) {
  ANSWER(d, give(out, card_is(d, "retiring")));
}

int nvmlDeviceGetComputeMode(const struct device *d, unsigned *out) {
  ANSWER(d, give(out, card_is(d, "prohibited") ? 2 : card_is(d, "exclusive") ? 3 : 0));
}

/* It knows only the recovery action, and leaves a stray value beside any other code. */
int nvmlDeviceGetFieldValues(const struct device *d, int count, struct field *fields) {
  for (int i = 0; i < count; i++) {
    bool known = fields[i].id == 230 && d->card != OLD_CARD;
    fields[i].code = known ? OK : NOT_SUPPORTED;
    fields[i].value = !known || card_is(d, "recovering");
  }
  return trouble(d);
}

int nvmlDeviceGetGpuFabricInfoV(const struct device *d, struct fabric_v2 *out) {
  if (out->version != (sizeof *out | 2 << 24)) return WRONG_VERSION;
  out->status = OK;
  out->state = d->card >= OLD_CARD ? 0 : card_is(d, "no-fabric") ? 2 : 3;
  return trouble(d);
}

int nvmlDeviceGetMemoryInfo(const struct device *d, uint64_t out[3]) {
  if (card_is(d, "integrated")) return NOT_SUPPORTED;
  out[0] = mib_of(d) << 20;
  out[2] = (total_of(d).mib + 512ull) << 20; /* this version counts what the driver reserves */
  out[1] = out[0] - out[2];
  return trouble(d);
}

int nvmlDeviceGetMemoryInfo_v2(const struct device *d, struct memory_v2 *out) {
  if (out->version != (sizeof *out | 2 << 24)) return WRONG_VERSION;
  if (card_is(d, "integrated")) return NOT_SUPPORTED;
  out->total = mib_of(d) << 20;
  out->reserved = 512ull << 20;
  out->used = (uint64_t)total_of(d).mib << 20;
  out->free = out->total - out->reserved - out->used;
  return trouble(d);
}

int nvmlDeviceGetCpuAffinity(const struct device *d, unsigned words, unsigned long *mask) {
  long cpus = sysconf(_SC_NPROCESSORS_CONF);
  memset(mask, 0, words * sizeof *mask);
  for (long cpu = 0; cpu < cpus && cpu / 64 < words; cpu++) {
    if ((cpu < cpus / 2) == (d->card < CARDS / 2)) mask[cpu / 64] |= 1ul << cpu % 64;
  }
  return trouble(d);
}

int nvmlDeviceGetNvLinkState(const struct device *d, unsigned link, unsigned *on) {
  ANSWER(d, d->card >= OLD_CARD ? NOT_SUPPORTED : link >= 12 ? INVALID : give(on, link < 4));
}

int nvmlDeviceGetNvLinkRemoteDeviceType(const struct device *d, unsigned link, unsigned *type) {
  ANSWER(d, link < 4 ? give(type, 0) : INVALID);
}

int nvmlDeviceGetNvLinkRemotePciInfo_v2(const struct device *d, unsigned link, struct pci *out) {
  ANSWER(d, link < 4 ? give_pci(d->card ^ 1, out) : INVALID);
}

int nvmlDeviceGetMigMode(const struct device *d, unsigned *current, unsigned *pending) {
  *pending = has_instances(d);
  ANSWER(d, d->card == OLD_CARD ? NOT_SUPPORTED : give(current, *pending));
}

int nvmlDeviceGetMaxMigDeviceCount(const struct device *d, unsigned *out) {
  ANSWER(d, give(out, 7));
}

/* The instances are at places 0 and 3, with a gap between them. */
int nvmlDeviceGetMigDeviceHandleByIndex(const struct device *d, unsigned place,
                                        const struct device **out) {
  *out = &ALL[CARDS + (place > 0)];
  ANSWER(d, has_instances(d) && (place == 0 || place == 3) ? OK : NOT_FOUND);
}

int nvmlDeviceGetGpuInstanceId(const struct device *d, unsigned *out) {
  ANSWER(d, d->instance ? give(out, 4 + d->instance) : NOT_SUPPORTED);
}

int nvmlDeviceGetComputeInstanceId(const struct device *d, unsigned *out) {
  ANSWER(d, d->instance ? give(out, 0) : NOT_SUPPORTED);
}

int nvmlDeviceGetAttributes_v2(const struct device *d, struct attributes *out) {
  *out = (struct attributes){.multiprocessors = 14 * d->instance, .mib = mib_of(d)};
  out->gpu_slices = out->compute_slices = d->instance;
  ANSWER(d, d->instance ? OK : NOT_SUPPORTED);
}

int nvmlDeviceGetUtilizationRates(const struct device *d, unsigned out[2]) {
  unsigned percent = total_of(d).percent;
  out[1] = 0;
  ANSWER(d, has_instances(d) ? NOT_SUPPORTED : give(out, percent < 100 ? percent : 100));
}

int nvmlDeviceGetComputeRunningProcesses_v3(const struct device *d, unsigned *count,
                                            struct process *out) {
  struct client all[MOST_CLIENTS];
  unsigned room = *count;
  *count = clients_of(d, all);
  size_t size = *told("records", -1) ? (size_t)atoi(told("records", -1)) : sizeof *out;
  for (unsigned i = 0; i < *count && i < room; i++) {
    struct process record[2] = {{all[i].pid, (uint64_t)all[i].mib << 20, ~0u, ~0u}};
    memcpy((char *)out + i * size, record, size);
  }
  ANSWER(d, *count > room ? TOO_SMALL : OK);
}

/* As in an older driver, this list has no third version. */
int nvmlDeviceGetGraphicsRunningProcesses_v2(const struct device *d, unsigned *count,
                                             struct process *out) {
  unsigned pid = (unsigned)atoi(told("drawing", d->card));
  *count = pid > 0;
  if (pid > 0) out[0] = (struct process){pid, 200ull << 20, ~0u, ~0u};
  return trouble(d);
}

int nvmlDeviceGetProcessUtilization(const struct device *d, struct sample *out, unsigned *count,
                                    uint64_t since) {
  struct client all[MOST_CLIENTS];
  unsigned room = *count;
  *count = 0;
  for (unsigned i = clients_of(d, all); i-- > 0;) {
    if (all[i].percent > 0 && (*count)++ < room)
      out[*count - 1] = (struct sample){.pid = all[i].pid, .micros = since + 1, .sm = all[i].percent};
  }
  ANSWER(d, has_instances(d) ? NOT_SUPPORTED : *count > room ? TOO_SMALL : *count ? OK : NOT_FOUND);
}

/* A set is one bit for each card that has been registered with it. */
int nvmlEventSetCreate(unsigned **set) {
  *set = calloc(1, sizeof **set);
  return OK;
}

int nvmlDeviceRegisterEvents(const struct device *d, uint64_t types, unsigned *set) {
  ANSWER(d, types != 8 || d->instance ? NOT_SUPPORTED : give(set, *set | 1u << d->card));
}

int nvmlEventSetWait_v2(const unsigned *set, struct event *out, unsigned millis) {
  for (int card = 0; card < CARDS; card++) {
    int xid = *set >> card & 1 ? atoi(told("xid", card)) : 0;
    if (xid > 0) {
      unlink(beside((char[]){'x', 'i', 'd', (char)('0' + card), '\0'}));
      *out = (struct event){&ALL[card], 8, (uint64_t)xid, ~0u, ~0u};
      return OK;
    }
  }
  usleep(millis * 1000);
  return TIMEOUT;
}
