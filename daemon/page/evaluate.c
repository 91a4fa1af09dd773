#include "page/evaluate.h"

#include "page/secret.h"

int evaluate(Request *request, Tab *tab, Frame *frame, const Element *element, const char *source, json_t **ret) {
        _cleanup_json_ json_t *handle = NULL;

        int r = secret_check_scripts(request, tab);
        if (r >= 0 && element)
                r = tab_ops(tab)->share_node(request, element_frame(element), element->node, &handle);
        if (r < 0)
                return r;

        r = future_await(request, tab_ops(tab)->evaluate(frame, source, handle), "the script's result", ret);
        if (r == -ERROR_TIMEOUT || r == -ERROR_CANCELLED)
                tab_ops(tab)->abort_script(frame);
        return r;
}
