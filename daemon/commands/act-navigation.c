/* Acts on the tab as a whole. */

#include "commands/handlers.h"
#include "page/navigate.h"

int act_navigate(Request *request, Tab *tab) {
        return navigate_to(request, tab, json_get_text(request->params, "url"));
}

int act_back(Request *request, Tab *tab) {
        return navigate_history(request, tab, -1);
}

int act_forward(Request *request, Tab *tab) {
        return navigate_history(request, tab, 1);
}

int act_reload(Request *request, Tab *tab) {
        return navigate_reload(request, tab);
}

int act_resize(Request *request, Tab *tab) {
        Viewport viewport = { json_get_integer(request->params, "width"), json_get_integer(request->params, "height") };

        return tab_act(request, tab, tab_ops(tab)->resize(tab->surface, viewport), nullptr);
}

int act_dialog(Request *request, Tab *tab) {
        const Dialog *dialog = &tab->surface->dialog;
        const char *text = json_get_string(request->params, "text");

        if (!dialog->type)
                return request_fail(request, ERROR_ACTION_FAILED, "No dialog is open in this tab.");
        if (text && !streq(dialog->type, "prompt"))
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "The dialog is of type %s, and only a prompt takes text.", dialog->type);
        if (!text && streq(dialog->type, "prompt"))
                text = dialog->default_text;
        return tab_act(request, tab,
                       tab_ops(tab)->answer_dialog(tab->surface, json_get_bool(request->params, "accept"), text),
                       nullptr);
}
