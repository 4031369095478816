/* Incidents, sorted by the signature of their cause. All text is raw. */
#pragma once

#include "cli/options.h"
#include "schema/db.h"

struct group {
    const char *signature;
    const char *rule;
    const char *severity;
    const char *known_as; /* this and the dates may be NULL */
    const char *first_date;
    const char *last_date;
    bool has_cause; /* else its members only look alike */
    int64_t count;
    string_list paths;
    string_list shared; /* phrases that are true of every member */
    const char *example_path;
    const char *example;
};

/* Those with no error or warning. */
struct quiet_incidents {
    int64_t count;
    string_list paths;
};

struct groups {
    struct arena arena;
    VECTOR(struct group) list; /* the largest first */
    int64_t incident_count;    /* in all of those */
    struct quiet_incidents healthy;
    struct quiet_incidents inconclusive;
};

void groups_read(struct groups *groups, struct db *db);
void groups_release(struct groups *groups);
