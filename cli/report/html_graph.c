/*
 * The wait graph. A thread waits for one thing at most, so each part of the graph is a tree, whose
 * root may wait in turn for one of its own descendants. Roots are at the left, and a cycle lies
 * along the first row, closed by an arrow over the top.
 */
#include "cli/report/html.h"

enum {
    MAX_DUMPS = 6,
    MAX_NODES = 48,
    MAX_NAME_WIDTH = 28,
    MAX_DOING_WIDTH = 38,
    BOX_WIDTH = 240,
    BOX_HEIGHT = 42,
    COLUMN_PITCH = BOX_WIDTH + 44,
    ROW_PITCH = BOX_HEIGHT + 10,
    ARCH_HEIGHT = 20,
    HEAD_LENGTH = 9,
    HEAD_REACH = 4,
};

/* A thread, several threads that wait alike, or a lock that no known thread holds. */
struct node {
    const char *name;
    const char *doing;
    const char *style;
    int64_t target_key; /* of what it waits for; 0 if nothing */
    bool is_in_cycle;
    size_t count;

    struct node *target;
    VECTOR(struct node *) waiters;
    bool is_placed;
    int x;
    int y;
};

struct graph {
    struct arena arena;
    struct map by_key; /* a thread's id, or the negative of a lock's */
    VECTOR(struct node *) nodes;
    VECTOR(struct node *) placed;
    int width;
    int height;
};

static void graph_release(struct graph *graph)
{
    arena_release(&graph->arena);
}

/* The columns are the key, and then the first members of a node. Culprits come first. */
static const char nodes_sql[] =
    "WITH roles AS MATERIALIZED (SELECT * FROM thread_roles),"
    " edges AS MATERIALIZED ("
    "    SELECT thread_id, blocker_id AS target, lock_id, kind FROM wait_graph WHERE dump_id = ?1"
    "    UNION ALL"
    "    SELECT thread_id, -lock_id, lock_id, kind"
    "    FROM lock_waits JOIN threads ON id = thread_id JOIN roles USING (identity)"
    "    WHERE lock_waits.dump_id = ?1 AND thread_id NOT IN (SELECT thread_id FROM wait_graph)),"
    " members AS MATERIALIZED ("
    "    SELECT threads.id, target, role, threads.id IN (SELECT target FROM edges) AS is_awaited,"
    "           CASE WHEN target IS NULL"
    "                    THEN (SELECT activity || coalesce(' in ' || function, '')"
    "                          FROM thread_activity WHERE thread_id = threads.id)"
    "                WHEN edges.kind = 'join' AND target > 0 THEN 'waits for it to end'"
    "                WHEN edges.kind = 'initialize' THEN 'waits for it to initialise a class'"
    "                ELSE 'waits for '"
    "                     || coalesce(regexp_capture(lock_label(lock_id), '[^.]+@0x.*'),"
    "                                 lock_label(lock_id)) END AS doing"
    "    FROM threads LEFT JOIN edges ON thread_id = threads.id LEFT JOIN roles USING (identity)"
    "    WHERE threads.id IN (SELECT thread_id FROM edges UNION SELECT target FROM edges))"
    " SELECT min(id), iif(count(*) > 1, format('%d threads: ', count(*)), '')"
    "                 || name_list(thread_label(id)),"
    "        doing, coalesce(min(role), 'node') AS style, target,"
    "        id IN (SELECT thread_id FROM wait_cycles), count(*)"
    " FROM members GROUP BY iif(is_awaited OR role IS 'culprit', id, 0), target, doing"
    " UNION ALL"
    " SELECT -id, lock_label(id), CASE owner_state WHEN 'unowned' THEN 'the dump lists no holder'"
    "                                 WHEN 'exited' THEN 'its holder has ended'"
    "                                 ELSE 'no holder is recorded' END, 'lock', NULL, 0, 0"
    " FROM locks WHERE id IN (SELECT -target FROM edges)"
    " ORDER BY 6 DESC, 4, 1";

static void read_graph(struct graph *graph, struct db *db, int64_t dump_id)
{
    struct arena *arena = &graph->arena;
    CLEANUP(query_close) struct query rows = query_open(db, nodes_sql, VALUES(as_int(dump_id)));
    while (query_next(&rows)) {
        struct node *node = ARENA_NEW(arena, struct node);
        *node = (struct node){
            arena_copy(arena, query_slice(&rows, 1)),
            arena_copy(arena, query_slice(&rows, 2)),
            arena_copy(arena, query_slice(&rows, 3)),
            query_int(&rows, 4),
            query_int(&rows, 5) != 0,
            (size_t)query_int(&rows, 6),
        };
        map_put(&graph->by_key, arena, (uint64_t)query_int(&rows, 0), node);
        VECTOR_ADD(arena, graph->nodes, node);
    }
    VECTOR_FOR_EACH (node, graph->nodes) {
        (*node)->target = map_get(&graph->by_key, (uint64_t)(*node)->target_key);
        if ((*node)->target)
            VECTOR_ADD(arena, (*node)->target->waiters, *node);
    }
}

/* A node shares its row with its first waiter, and each further waiter starts a new one. */
static void place_tree(struct graph *graph, struct node *root)
{
    VECTOR(struct node *) pending = {0};
    VECTOR_ADD(&graph->arena, pending, root);
    int y = graph->height + (root->target ? ARCH_HEIGHT : 0) + 1;
    for (const struct node *last = NULL; pending.count > 0 && graph->placed.count < MAX_NODES;) {
        struct node *node = pending.items[--pending.count];
        y += last && node->target != last ? ROW_PITCH : 0;
        node->is_placed = true;
        node->x = node == root ? 1 : node->target->x + COLUMN_PITCH;
        node->y = y;
        graph->width = node->x + BOX_WIDTH >= graph->width ? node->x + BOX_WIDTH + 1 : graph->width;
        VECTOR_ADD(&graph->arena, graph->placed, node);
        for (size_t i = node->waiters.count; i-- > 0;) {
            if (!node->waiters.items[i]->is_placed)
                VECTOR_ADD(&graph->arena, pending, node->waiters.items[i]);
        }
        last = node;
    }
    graph->height = y + ROW_PITCH;
}

static void place_nodes(struct graph *graph)
{
    VECTOR_FOR_EACH (node, graph->nodes) {
        bool is_root = (*node)->is_in_cycle || !(*node)->target;
        if (is_root && !(*node)->is_placed && graph->placed.count < MAX_NODES)
            place_tree(graph, *node);
    }
}

static void draw_arrow(struct buffer *out, const struct node *from, const struct node *to)
{
    if (to->x < from->x) {
        int tip = to->x + BOX_WIDTH;
        int y = to->y + BOX_HEIGHT / 2;
        buffer_add_format(out, "<path class=\"edge\" d=\"M%d %dH%dV%dH%d\"/>", from->x,
                          from->y + BOX_HEIGHT / 2, (from->x + tip) / 2, y, tip + HEAD_LENGTH);
        buffer_add_format(out, "<path class=\"head\" d=\"M%d %dl%d %dv%dz\"/>\n", tip, y,
                          HEAD_LENGTH, -HEAD_REACH, 2 * HEAD_REACH);
        return;
    }
    int tip = to->x + 2 * BOX_WIDTH / 3;
    buffer_add_format(out, "<path class=\"edge\" d=\"M%d %dv%dH%dV%d\"/>", from->x + BOX_WIDTH / 3,
                      from->y, -ARCH_HEIGHT, tip, to->y - HEAD_LENGTH);
    buffer_add_format(out, "<path class=\"head\" d=\"M%d %dl%d %dh%dz\"/>\n", tip, to->y,
                      -HEAD_REACH, -HEAD_LENGTH, 2 * HEAD_REACH);
}

static void draw_label(struct buffer *out, const char *class_name, int y, size_t width,
                       const char *text)
{
    CLEANUP(buffer_release) struct buffer line = {0};
    terminal_add_line(&line, "%s", text);
    struct slice whole = slice_first(buffer_slice(&line), line.size - 1);
    struct slice shown = terminal_text_fitting(whole, width);
    buffer_truncate(&line, shown.size);
    buffer_add_format(out, "<text class=\"%s\" x=\"8\" y=\"%d\">", class_name, y);
    html_add_text(out, line.data);
    buffer_add(out, shown.size < whole.size ? "…</text>" : "</text>");
}

/* An inner picture clips what is too long for its box. */
static void draw_node(struct buffer *out, const struct node *node)
{
    buffer_add(out, "<g><title>");
    html_add_text(out, node->name);
    buffer_add_char(out, '\n');
    html_add_text(out, node->doing);
    buffer_add_format(
        out, "</title><rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"6\"/>",
        node->style, node->x, node->y, BOX_WIDTH, BOX_HEIGHT);
    buffer_add_format(out, "<svg x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\">", node->x, node->y,
                      BOX_WIDTH - HEAD_REACH, BOX_HEIGHT);
    draw_label(out, "name", 2 * BOX_HEIGHT / 5, MAX_NAME_WIDTH, node->name);
    draw_label(out, "faint", 4 * BOX_HEIGHT / 5, MAX_DOING_WIDTH, node->doing);
    buffer_add(out, "</svg></g>\n");
}

static void draw_graph(struct buffer *out, const struct graph *graph)
{
    buffer_add_format(
        out,
        "<div class=\"wide\"><svg class=\"waits\" role=\"img\" aria-label=\"wait graph\""
        " width=\"%d\" height=\"%d\">\n",
        graph->width, graph->height);
    size_t left_out = 0;
    VECTOR_FOR_EACH (entry, graph->nodes) {
        const struct node *node = *entry;
        if (!node->is_placed) {
            left_out += node->count;
            continue;
        }
        draw_node(out, node);
        if (node->target && node->target->is_placed)
            draw_arrow(out, node, node->target);
    }
    buffer_add(out, "</svg></div>\n");
    if (left_out > 0)
        buffer_add_format(out, "<p class=\"faint\">%zu more threads are not drawn.</p>\n",
                          left_out);
}

void html_add_wait_graphs(struct report *report)
{
    CLEANUP(query_close)
    struct query dumps = query_open(
        report->db, "SELECT dump_id, path FROM telling_dumps ORDER BY position", NO_VALUES);
    int64_t count = 0;
    while (query_next(&dumps)) {
        CLEANUP(graph_release) struct graph graph = {0};
        read_graph(&graph, report->db, query_int(&dumps, 0));
        place_nodes(&graph);
        if (graph.placed.count == 0 || ++count > MAX_DUMPS)
            continue;
        if (count == 1) {
            buffer_add(report->out,
                       "<h2>Who waits for whom</h2>\n<p class=\"faint\">An arrow leads "
                       "from a thread to the one that it cannot go on without. Culprits "
                       "are red, and victims yellow.</p>\n");
        }
        html_add_element(report->out, "h3", NULL, query_text(&dumps, 1));
        draw_graph(report->out, &graph);
    }
    html_add_omission(report->out, count, MAX_DUMPS, "graphs are not drawn");
}
