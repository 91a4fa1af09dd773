/* Commands that read a page. */

#include "commands/handlers.h"
#include "commands/visit.h"
#include "page/element.h"
#include "page/observe.h"

static View view_from(const json_t *params) {
        return (View){
                .capture = { .viewport = json_get_bool(params, "viewport") },
                .render = {
                        .interactive = json_get_bool(params, "interactive"),
                        .urls = json_get_bool(params, "urls"),
                        .nth = streq(json_get_string(params, "refs"), "role"),
                        .depth = json_get_integer(params, "depth"),
                        .find = json_get_string(params, "find"),
                },
                .offset = json_get_integer(params, "offset"),
                .budget = json_get_integer(params, "maxChars"),
        };
}

int command_snapshot(Request *request, Tab *tab) {
        _cleanup_(element_freep) Element *scope = nullptr;
        View view = view_from(request->params);

        int r = json_object_get(request->params, "url") ? visit(request, tab) : tab_check_usable(request, tab);
        if (r >= 0 && element_is_given(request, &target_keys))
                r = element_locate_by(request, tab, &target_keys, &scope);
        if (r < 0)
                return r;
        if (scope) {
                view.capture.frame = scope->frame;
                view.capture.root = scope->node;
        }

        r = json_get_bool(request->params, "diff") ? observe_diff(request, tab, &view, "text")
                                                   : observe_snapshot(request, tab, &view);
        if (r >= 0)
                tab_set_report(tab->set, request->data);
        return r;
}
