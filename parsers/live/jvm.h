/* Asks a JVM for its own thread dump. SIGQUIT ends any other process, so none may be mistaken. */
#pragma once

#include "parsers/live/snapshot.h"

enum jvm_kind {
    JVM_NONE,
    JVM_HOTSPOT,
    JVM_OPENJ9,
};

/* How the caller passes time. One that traces the JVM must keep serving it meanwhile. */
struct waiter {
    bool (*wait)(void *context, double seconds); /* false once we have been told to end */
    void *context;
};

struct jvm_dump {
    const char *path; /* in the snapshot's arena */
    struct buffer text;
};

enum jvm_kind jvm_recognise(const struct snapshot *snapshot);

/* The error says why there is none. */
MUST_CHECK struct error *jvm_request_dump(struct snapshot *snapshot, struct waiter waiter,
                                          struct jvm_dump *dump);

/* jvm_hotspot.c and jvm_openj9.c */
MUST_CHECK struct error *hotspot_request_dump(struct snapshot *snapshot, struct waiter waiter,
                                              struct jvm_dump *dump);
bool hotspot_is_listening(struct snapshot *snapshot);
MUST_CHECK struct error *openj9_request_dump(struct snapshot *snapshot, struct waiter waiter,
                                             struct jvm_dump *dump);

enum {
    JVM_PATIENCE_SECONDS = 20,
    JVM_MAX_DUMP_SIZE = 1 << 30,
};

#define JVM_POLL_SECONDS 0.02
