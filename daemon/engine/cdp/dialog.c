/* Dialogs, and a way round a fault of Chromium 156: the dialog of a frame that is removed stays open, and whatever then
 * closes it, even the end of the tab, crashes the whole browser as it tells us. So the Page domain is off while a
 * navigation to where the page already is closes that dialog. */

#include "engine/cdp/cdp.h"

Future *cdp_answer_dialog(Surface *surface, bool accept, const char *text) {
        return cdp_send(surface->top->link, "Page.handleJavaScriptDialog",
                        json_pack("{sb ss*}", "accept", accept, "promptText", text), nullptr);
}

static void on_opening(Session *session, json_t *params) {
        json_set_string(session->surface->top->notes, "dialogFrame", json_get_text(params, "frameId"));
        surface_open_dialog(session->surface, json_get_text(params, "type"), json_get_text(params, "message"),
                            json_get_text(params, "defaultPrompt"));
}

static void on_closed(Session *session, json_t *params) {
        surface_end_dialog(session->surface, json_get_bool(params, "result"));
}

static void on_orphan_closed(void *userdata, json_t *reply) {
        Session *session = userdata;

        if (!reply)
                return;
        cdp_follow_page(session);
        if (!LIST_EMPTY(&session->surface->spectators))
                cdp_film(session->surface, true);
}

static void on_frame_removed(Session *session, json_t *params) {
        Surface *surface = session->surface;
        Frame *top = surface->top;
        const char *id = json_get_string(top->notes, "dialogFrame");

        if (!surface->dialog.type || isempty(id) || surface_find_frame(surface, id))
                return;
        cdp_post(top->link, "Page.disable", nullptr);
        cdp_send_raw(top->link, "Runtime.evaluate",
                     json_pack("{ss ss}", "expression", "history.replaceState(history.state, '')", "uniqueContextId",
                               json_get_text(json_object_get(top->notes, "context"), "uniqueId")),
                     on_orphan_closed, top->link);
        surface_close_dialog(surface);
}

const EventHandler cdp_dialog_events[] = {
        { "Page.javascriptDialogOpening", on_opening },
        { "Page.javascriptDialogClosed", on_closed },
        { "Page.frameDetached", on_frame_removed },
        {},
};
