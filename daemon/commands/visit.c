#include "commands/visit.h"

#include "page/navigate.h"
#include "page/settle.h"

int visit(Request *request, Tab *tab) {
        int r = tab->surface->dialog.type ? tab_check_usable(request, tab) : 0;
        if (r < 0)
                return r;

        settle_mark(tab);
        r = settle_begin(request, tab, false);
        if (r >= 0)
                r = navigate_to(request, tab, json_get_text(request->params, "url"));
        if (r >= 0)
                r = settle(request, tab);
        if (r >= 0 && tab->watch.unsettled)
                json_set_bool(request->data, "settled", false);
        if (tab->request == request)
                settle_end(tab);
        tab_set_save_logins_soon(tab->set);
        return r;
}
