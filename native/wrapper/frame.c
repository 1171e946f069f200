#include "frame.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "support.h"

enum { PREFIX = sizeof(uint32_t), RECEIVE_LIMIT = 64 << 20 };

static void put_length(char *at, size_t length) {
  uint32_t big_endian = htonl((uint32_t)length);
  memcpy(at, &big_endian, PREFIX);
}

static size_t get_length(const char *at) {
  uint32_t big_endian;
  memcpy(&big_endian, at, PREFIX);
  return ntohl(big_endian);
}

void frame_free(struct frame *frame) { free(frame->bytes); }

/* Appends a field of `size` bytes, and returns where they go. */
static char *add_field(struct frame *frame, size_t size) {
  size_t start = frame->size;
  frame->size += PREFIX + size;
  if (frame->size > frame->capacity) {
    frame->capacity = 2 * frame->size + 256;
    frame->bytes = resize(frame->bytes, frame->capacity);
  }
  put_length(frame->bytes, frame->size - PREFIX);
  put_length(frame->bytes + start, size);
  return frame->bytes + start + PREFIX;
}

struct frame frame_begin(const char *kind) {
  struct frame frame = {.size = PREFIX};
  memcpy(add_field(&frame, strlen(kind)), kind, strlen(kind));
  frame_add(&frame, "version", "1");
  return frame;
}

struct frame frame_copy(const struct frame *frame) {
  char *bytes = memcpy(resize(NULL, frame->size), frame->bytes, frame->size);
  return (struct frame){bytes, frame->size, frame->size};
}

void frame_add_bytes(struct frame *frame, const char *key, const char *value, size_t size) {
  char *at = mempcpy(add_field(frame, strlen(key) + 1 + size), key, strlen(key));
  *at = '=';
  memcpy(at + 1, value, size);
}

void frame_add(struct frame *frame, const char *key, const char *value) {
  frame_add_bytes(frame, key, value, strlen(value));
}

/* A failure shows at the next read, after any refusal that the agent sent before it closed. */
void frame_send(const struct frame *frame, int connection) {
  for (size_t done = 0; done < frame->size;) {
    ssize_t sent = send(connection, frame->bytes + done, frame->size - done, MSG_NOSIGNAL);
    if (sent < 0) return;
    done += (size_t)sent;
  }
}

static bool receive_exactly(int connection, char *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t got = recv(connection, bytes + done, size - done, 0);
    if (got <= 0) return false;
    done += (size_t)got;
  }
  return true;
}

bool frame_receive_for_sending(struct frame *frame, int connection) {
  char prefix[PREFIX];
  if (!receive_exactly(connection, prefix, PREFIX)) return false;
  size_t size = get_length(prefix);
  if (size < PREFIX || size > RECEIVE_LIMIT) return false;
  frame->capacity = frame->size = PREFIX + size;
  frame->bytes = memcpy(resize(frame->bytes, frame->size), prefix, PREFIX);
  return receive_exactly(connection, frame->bytes + PREFIX, size);
}

/* A received frame is kept as a run of C strings: each field gives up its length for a NUL. */
bool frame_receive(struct frame *frame, int connection) {
  if (!frame_receive_for_sending(frame, connection)) return false;
  char *bytes = frame->bytes;
  size_t size = frame->size;
  frame->size = 0;
  for (size_t at = PREFIX; at < size;) {
    if (size - at < PREFIX) return false;
    size_t length = get_length(bytes + at);
    at += PREFIX;
    if (length > size - at) return false;
    size_t text_length = strnlen(bytes + at, length);
    memmove(bytes + frame->size, bytes + at, text_length);
    frame->size += text_length;
    bytes[frame->size++] = '\0';
    at += length;
  }
  return true;
}

bool frame_is(const struct frame *frame, const char *kind) { return is(frame->bytes, kind); }

const char *frame_next(const struct frame *frame, const char *key, const char *previous) {
  const char *field = previous ? previous : frame->bytes;
  size_t key_length = strlen(key);
  while ((field += strlen(field) + 1) < frame->bytes + frame->size) {
    if (strncmp(field, key, key_length) == 0 && field[key_length] == '=')
      return field + key_length + 1;
  }
  return NULL;
}

const char *frame_require(const struct frame *frame, const char *key) {
  const char *value = frame_get(frame, key);
  if (!value) fail(EXIT_REFUSED, "the agent's message lacks its field %s", key);
  return value;
}

struct frame frame_section(const struct frame *frame, const char *key, const char *value) {
  const char *next = frame_next(frame, key, value);
  const char *end = next ? next - strlen(key) - 1 : frame->bytes + frame->size;
  return (struct frame){.bytes = (char *)value, .size = (size_t)(end - value)};
}

void frame_forward(const struct frame *frame, int connection) {
  cleanup_frame struct frame copy = {.size = PREFIX};
  for (size_t at = 0, length; at < frame->size; at += length + 1) {
    length = strlen(frame->bytes + at);
    memcpy(add_field(&copy, length), frame->bytes + at, length);
  }
  frame_send(&copy, connection);
}
