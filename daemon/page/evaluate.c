#include "page/evaluate.h"

#include "page/secret.h"

/* Of arrays and objects. Each browser gives up somewhere beyond, in its own way. */
#define RESULT_DEPTH_MAX 200

static bool nests_deeper(json_t *value, unsigned levels) {
        const char *key;
        json_t *member;

        if (levels == 0)
                return json_is_array(value) || json_is_object(value);
        JSON_FOREACH(item, value)
                if (nests_deeper(item, levels - 1))
                        return true;
        json_object_foreach(value, key, member)
                if (nests_deeper(member, levels - 1))
                        return true;
        return false;
}

int evaluate(Request *request, Tab *tab, Frame *frame, const Element *element, const char *source, json_t **ret) {
        _cleanup_json_ json_t *handle = nullptr, *result = nullptr;

        int r = secret_check_scripts(request, tab);
        if (r >= 0 && element)
                r = tab_ops(tab)->share_node(request, element_frame(element), element->node, &handle);
        if (r < 0)
                return r;

        r = future_await(request, tab_ops(tab)->evaluate(frame, source, handle), "the script's result", &result);
        if (r == -ERROR_TIMEOUT || r == -ERROR_CANCELLED)
                tab_ops(tab)->abort_script(frame);
        if (r < 0)
                return r;
        if (nests_deeper(result, RESULT_DEPTH_MAX))
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "A result may be nested %d levels deep. Return a part of it.", RESULT_DEPTH_MAX);
        *ret = TAKE_PTR(result);
        return 0;
}
