#include "page/capture.h"

#include "page/heirs.h"
#include "page/script.h"

/* How long the frames of one document get to answer, all together, from the latest that did. */
#define FRAME_PATIENCE (1500 * MSEC)
/* How long a frame that has committed gets to start the page script. */
#define FRAME_START_PATIENCE (200 * MSEC)
/* On a busy page with hundreds of frames, finding the element of each takes long. The rest count as loading. */
#define LINK_PATIENCE (5 * SEC)
/* Each pass uncovers one more level of closed shadow roots. */
#define CLOSED_LEVELS_MAX 16
#define FRAME_DEPTH_MAX 64
/* What lies deeper is shown at this depth. That bounds the recursion of whatever writes an outline. */
#define DEPTH_MAX 256

/* One frame's walk, from when it is sent. */
typedef struct Walk {
        Frame *frame;
        uint64_t document;
        Future *records, *roots;
} Walk;

typedef struct Capture {
        Request *request;
        Tab *tab;
        const CaptureOptions *options;
        Outline *outline;
        unsigned frame_depth;
} Capture;

static void walk_clear(Walk *walk) {
        future_unref(walk->records);
        future_unref(walk->roots);
        frame_unref(walk->frame);
        *walk = (Walk){};
}

static void walk_send(Capture *capture, Walk *walk, Frame *frame, unsigned root) {
        const CaptureOptions *options = capture->options;

        frame_ref(frame);
        walk_clear(walk);
        walk->frame = frame;
        walk->document = frame->document;
        walk->records = script_send(capture->tab, frame, options->prose ? "walkProse" : "walk", "[{si sI sb sb sb}]",
                                    "root", root, "limit", (json_int_t) options->limit, "viewport", options->viewport,
                                    "urls", options->urls, "numberAll", options->number_all);
        walk->roots = tab_ops(capture->tab)->find_roots(frame);
}

/* Returns 0 if the time came first. */
static int walk_finish(Capture *capture, Walk *walk, unsigned root, usec_t until) {
        for (unsigned level = 0;; level++) {
                int r = future_wait_until(capture->request, walk->records, until, "the page to be read");
                if (r > 0)
                        r = future_wait_until(capture->request, walk->roots, until, "the page to be read");
                if (r <= 0 || json_array_size(walk->roots->value) == 0 || level == CLOSED_LEVELS_MAX)
                        return r;

                /* Roots that are known are not asked about, so these are new. */
                r = tab_ops(capture->tab)->expose_roots(capture->request, walk->frame, walk->roots->value);
                if (r < 0)
                        return r;
                walk_send(capture, walk, walk->frame, root);
                until = MAX(until, now() + FRAME_PATIENCE);
        }
}

static int check_document(Capture *capture, const Walk *walk) {
        if (walk->document == 0 || walk->frame->document != walk->document)
                return request_fail(capture->request, ERROR_STALE_ELEMENT,
                                    "The document is gone. Take a new snapshot.");
        return 0;
}

static int follow_replacements(Capture *capture, const Walk *walk, const Node *nodes, size_t n, uint64_t place) {
        RefTable *table = capture->tab->set->refs;
        _cleanup_json_ json_t *old_nodes = json_array(), *gone = nullptr;
        size_t n_heirs;
        _cleanup_free_ Heir *heirs = heirs_find(ref_table_document(table, walk->frame), nodes, n, place, &n_heirs);

        if (n_heirs == 0)
                return 0;
        for (size_t i = 0; i < n_heirs; i++)
                json_array_append_new(old_nodes, json_integer(heirs[i].old_node));

        int r = script_call(capture->request, capture->tab, walk->frame, &gone, "areGone", "[O]", old_nodes);
        if (r < 0)
                return r;

        RefDocument *document = ref_table_document(table, walk->frame);
        for (size_t i = 0; i < n_heirs; i++) {
                Ref *ref = ref_document_find(document, heirs[i].ref);
                Identity identity = node_identity(heirs[i].node, place);

                if (ref && json_is_true(json_array_get(gone, i)))
                        ref_rebind(ref, heirs[i].node->number, &identity);
        }
        return 0;
}

static int give_refs(Capture *capture, const Walk *walk, Node *nodes, size_t n, bool whole) {
        RefTable *table = capture->tab->set->refs;
        uint64_t place = place_hash(walk->records->value);

        int r = whole ? follow_replacements(capture, walk, nodes, n, place) : 0;
        if (r >= 0)
                r = check_document(capture, walk);
        if (r >= 0)
                ref_table_assign(table, ref_table_document(table, walk->frame), nodes, n, place, whole);
        return r;
}

static bool is_frame(const Node *node) {
        return streq(node->role, "iframe");
}

/* A frame that has left an earlier walk unanswered is not waited for again. */
static int send_child(Capture *capture, Walk *walk, Frame *child) {
        _cleanup_(frame_unrefp) Frame *frame = frame_ref(child);

        int r = script_await(capture->request, frame, frame->url ? now() + FRAME_START_PATIENCE : 0);
        if (r <= 0)
                return r;

        const Future *unanswered = ref_table_document(capture->tab->set->refs, frame)->unanswered;
        if (!unanswered || future_is_done(unanswered))
                walk_send(capture, walk, frame, 0);
        return 0;
}

/* What the snapshot says of a frame unless it can be read. The child is nullptr if none is known. */
static const char *excuse(const Capture *capture, const Frame *child) {
        if (capture->frame_depth == FRAME_DEPTH_MAX || (!child && capture->tab->surface->n_frames >= FRAMES_MAX))
                return " unread";
        return child && child->document && (child->url || !frame_is_navigating(child)) ? " unresponsive" : " loading";
}

static int send_children(Capture *capture, Frame *parent, Node *nodes, size_t n, Walk **walks, size_t *n_walks) {
        usec_t until = request_bound(capture->request, now() + LINK_PATIENCE);

        for (Node *node = nodes; node < nodes + n; node++) {
                if (!is_frame(node))
                        continue;

                int r = *n_walks == 0 ? script_link_children(capture->request, capture->tab, parent, until) : 0;
                Walk *walk = ARRAY_APPEND(*walks, *n_walks);
                Frame *child = script_find_child(parent, node->number);
                bool loading = !child || (!child->url && frame_is_navigating(child));

                node->states = excuse(capture, child);
                if (r >= 0 && !loading && capture->frame_depth < FRAME_DEPTH_MAX)
                        r = send_child(capture, walk, child);
                if (r < 0)
                        return r;
        }
        return 0;
}

static int graft(Capture *capture, Walk *walk, unsigned root, unsigned depth);

/* The frame's own node is the last of the outline. It keeps its mark unless the frame can be read. */
static int graft_child(Capture *capture, Walk *walk, usec_t *until) {
        size_t index = capture->outline->n_nodes - 1;
        bool awaited = walk->frame && !future_is_done(walk->roots);

        int r = walk->frame ? walk_finish(capture, walk, 0, *until) : 0;
        if (r > 0 && awaited) /* hundreds of them in one process answer in turn */
                *until = MAX(*until, request_bound(capture->request, now() + FRAME_PATIENCE));
        if (r == 0 && walk->frame) {
                RefDocument *document = ref_table_document(capture->tab->set->refs, walk->frame);

                future_unref(document->unanswered);
                document->unanswered = TAKE_PTR(walk->roots);
        }
        if (r > 0) {
                capture->outline->nodes[index].states = "";
                capture->frame_depth++;
                r = graft(capture, walk, 0, capture->outline->nodes[index].depth + 1);
                capture->frame_depth--;
        }
        if (!script_lost_document(capture->request, r))
                return r;
        capture->outline->nodes[index].states = " loading";
        return 0;
}

/* Adds the nodes of a finished walk to the outline, with those of its frames. */
static int graft(Capture *capture, Walk *walk, unsigned root, unsigned depth) {
        Outline *outline = capture->outline;
        bool stopped = json_get_bool(walk->records->value, "stopped");
        size_t n, n_walks = 0;
        _cleanup_free_ Node *nodes =
                outline_parse(outline, walk->frame, json_get_text(walk->records->value, "records"), &n);
        _cleanup_free_ Walk *walks = nullptr;

        json_object_del(walk->records->value, "records");
        int r = capture->options->prose
                        ? check_document(capture, walk)
                        : give_refs(capture, walk, nodes, n, !stopped && !root && !capture->options->viewport);
        if (r >= 0)
                r = send_children(capture, walk->frame, nodes, n, &walks, &n_walks);

        usec_t until = now() + FRAME_PATIENCE;
        for (size_t i = 0, j = 0; i < n && r >= 0 && !outline->partial; i++) {
                nodes[i].depth = MIN(nodes[i].depth + depth, DEPTH_MAX);
                *ARRAY_APPEND(outline->nodes, outline->n_nodes) = nodes[i];
                if (j < n_walks && is_frame(&nodes[i]))
                        r = graft_child(capture, &walks[j++], &until);
        }
        outline->partial |= stopped;
        for (size_t i = 0; i < n_walks; i++)
                walk_clear(&walks[i]);
        return r;
}

static void note_title(Tab *tab, const json_t *place) {
        replace_string(&tab->title, json_get_text(place, "title"));
}

static int capture_once(Request *request, Tab *tab, const CaptureOptions *options, Outline **ret) {
        _cleanup_(outline_freep) Outline *outline = outline_new();
        _cleanup_(walk_clear) Walk walk = {};
        Capture capture = { request, tab, options, outline, 0 };
        Frame *frame = options->frame ?: tab->surface->top;

        int r = options->frame ? 0 : script_await(request, frame, FOREVER);
        if (r < 0)
                return r;
        walk_send(&capture, &walk, frame, options->root);
        r = walk_finish(&capture, &walk, options->root, FOREVER);
        if (r >= 0)
                r = graft(&capture, &walk, options->root, 0);
        if (r < 0)
                return r;

        if (!options->prose)
                outline_prune(outline);
        outline->limit = options->limit;
        outline->document = frame->parent ? tab->surface->top->document : walk.document;
        outline->place = json_incref(walk.records->value);
        if (!frame->parent)
                note_title(tab, outline->place);
        *ret = TAKE_PTR(outline);
        return 0;
}

/* The reply can come before the news that the document is gone. */
static int await_next_document(Request *request, Tab *tab, uint64_t document) {
        int r = tab_check_usable(request, tab);

        if (r >= 0 && tab->surface->top->document == document)
                r = request_wait(request, &tab->surface->changed, now() + 100 * MSEC, "the page to load");
        return r;
}

int capture(Request *request, Tab *tab, const CaptureOptions *options, Outline **ret) {
        for (;;) {
                uint64_t document = tab->surface->top->document;

                int r = capture_once(request, tab, options, ret);
                if (options->frame || !script_lost_document(request, r))
                        return r;
                r = await_next_document(request, tab, document);
                if (r < 0)
                        return r;
        }
}

int capture_place(Request *request, Tab *tab, json_t **ret) {
        for (;;) {
                int r = script_await(request, tab->surface->top, FOREVER);
                uint64_t document = tab->surface->top->document;

                if (r >= 0)
                        r = script_call(request, tab, tab->surface->top, ret, "place", "[]");
                if (r >= 0)
                        note_title(tab, *ret);
                if (!script_lost_document(request, r))
                        return r;
                r = await_next_document(request, tab, document);
                if (r < 0)
                        return r;
        }
}
