/*
 * A thread waits for at most one other, so from any thread there is one path. It ends at a thread
 * that waits for nobody, or runs into a cycle. Each thread is walked over once.
 */
#include "analyzers/wait_chains.h"

enum progress {
    UNVISITED,
    ON_PATH,
    SETTLED,
};

struct node {
    int64_t thread_id;
    int64_t dump_id;
    struct node *blocker;
    bool is_queued; /* only the blocker stands in its way */

    enum progress progress;
    struct node *root;
    int64_t distance;
    int64_t cycle_id; /* of the cycle that it is in or behind, or 0 */
};

struct graph {
    struct db *db;
    struct arena arena;
    struct map by_thread;
    VECTOR(struct node *) nodes;
    VECTOR(struct node *) path;
};

static void graph_release(struct graph *graph)
{
    arena_release(&graph->arena);
}

static struct node *node_for(struct graph *graph, int64_t thread_id, int64_t dump_id)
{
    struct node *node = map_get(&graph->by_thread, (uint64_t)thread_id);
    if (node)
        return node;

    node = ARENA_NEW(&graph->arena, struct node);
    *node = (struct node){.thread_id = thread_id, .dump_id = dump_id, .root = node};
    map_put(&graph->by_thread, &graph->arena, (uint64_t)thread_id, node);
    VECTOR_ADD(&graph->arena, graph->nodes, node);
    return node;
}

static void load_edges(struct graph *graph)
{
    CLEANUP(query_close)
    struct query edges = query_open(
        graph->db, "SELECT thread_id, blocker_id, dump_id, is_queued FROM wait_graph", NO_VALUES);
    while (query_next(&edges)) {
        struct node *node = node_for(graph, query_int(&edges, 0), query_int(&edges, 2));
        node->blocker = node_for(graph, query_int(&edges, 1), node->dump_id);
        node->is_queued = query_int(&edges, 3) != 0;
    }
}

static void settle_cycle(struct graph *graph, struct node *member)
{
    struct node *first = member;
    int64_t size = 1;
    for (struct node *node = member->blocker; node != member; node = node->blocker, size++) {
        if (node->thread_id < first->thread_id)
            first = node;
    }

    struct node *node = first;
    for (int64_t position = 1; position <= size; position++, node = node->blocker) {
        node->progress = SETTLED;
        node->cycle_id = first->thread_id;
        db_run(graph->db, "INSERT INTO wait_cycles VALUES (?, ?, ?, ?, ?)",
               VALUES(as_int(node->thread_id), as_int(node->dump_id), as_int(node->cycle_id),
                      as_int(position), as_int(size)));
    }
}

/* Its blocker is settled. Behind a cycle, even a wait for a notification can never end. */
static void settle_waiter(struct graph *graph, struct node *node)
{
    const struct node *blocker = node->blocker;
    node->progress = SETTLED;
    if (!blocker || (!node->is_queued && !blocker->cycle_id))
        return;

    node->root = blocker->root;
    node->distance = blocker->distance + 1;
    node->cycle_id = blocker->cycle_id;
    db_run(graph->db, "INSERT INTO wait_chains VALUES (?, ?, ?, ?, ?)",
           VALUES(as_int(node->thread_id), as_int(node->dump_id), as_int(node->root->thread_id),
                  as_int(node->distance), as_ordinal(node->cycle_id)));
}

static void walk_from(struct graph *graph, struct node *node)
{
    for (; node && node->progress == UNVISITED; node = node->blocker) {
        node->progress = ON_PATH;
        VECTOR_ADD(&graph->arena, graph->path, node);
    }
    if (node && node->progress == ON_PATH)
        settle_cycle(graph, node);

    for (; graph->path.count > 0; graph->path.count--) {
        struct node *last = *VECTOR_LAST(graph->path);
        if (last->progress != SETTLED)
            settle_waiter(graph, last);
    }
}

void wait_chains_compute(struct db *db)
{
    CLEANUP(graph_release) struct graph graph = {.db = db};
    load_edges(&graph);
    VECTOR_FOR_EACH (node, graph.nodes)
        walk_from(&graph, *node);
}
