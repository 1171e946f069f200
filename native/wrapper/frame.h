/* The frames of docs/protocol.md. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define FRAME_LIMIT (2 << 20)
#define cleanup_frame __attribute__((cleanup(frame_free)))

struct frame {
  char *bytes;
  size_t size, capacity;
};

void frame_free(struct frame *frame);

/* Writing: a client's message of the given kind, with the protocol's version. */
struct frame frame_begin(const char *kind);
struct frame frame_copy(const struct frame *frame);
void frame_add(struct frame *frame, const char *key, const char *value);
void frame_add_bytes(struct frame *frame, const char *key, const char *value, size_t size);
void frame_send(const struct frame *frame, int connection);

/* Reading: false if the connection ended first, or what came is not a frame. */
bool frame_receive(struct frame *frame, int connection);
/* The same, for a frame that is only to be added to and sent on. */
bool frame_receive_for_sending(struct frame *frame, int connection);
/* Sends on a frame of text from frame_receive. */
void frame_forward(const struct frame *frame, int connection);
bool frame_is(const struct frame *frame, const char *kind);

/* The key's first value after `previous` (NULL: from the start), or NULL. */
const char *frame_next(const struct frame *frame, const char *key, const char *previous);
#define frame_get(frame, key) frame_next(frame, key, NULL)
#define FOR_EACH_VALUE(value, frame, key) \
  for (const char *value = frame_get(frame, key); value; value = frame_next(frame, key, value))

/* The key's first value. Exits if it has none. */
const char *frame_require(const struct frame *frame, const char *key);

/* A view of the fields from this value of the key up to its next. */
struct frame frame_section(const struct frame *frame, const char *key, const char *value);
