#include "page/secret.h"

#include "base/redact.h"
#include "config/secrets.h"
#include "page/routes.h"

int secret_release(Request *request, Element *field, const char *name, char **ret) {
        _cleanup_json_ json_t *recipient = nullptr;

        if (field->tab->set->routes->mocked)
                return request_fail(request, ERROR_POLICY_DENIED,
                                    "This task has mocked requests, so its pages may not be their site's own. Type the "
                                    "secret in another task.");

        int r = element_call(request, field, &recipient, "inspectRecipient", "");
        if (r < 0)
                return r;
        if (!json_get_bool(recipient, "plain"))
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "%s is an editor, and a secret goes only into an input or a textarea.",
                                    field->label);
        r = secret_read(field->tab->set->config, name, json_get_text(recipient, "origin"), ret, &request->error);
        if (r < 0)
                return r;
        field->tab->set->used_secret = true;
        return element_call(request, field, nullptr, "expectSecret", "");
}

/* Returns whether the document holds one. Takes the future. */
static int read_traces(Request *request, Future *future) {
        _cleanup_json_ json_t *traces = nullptr;

        int r = future_await(request, future, "the page to say whether it holds a secret", &traces);
        if (r < 0)
                return script_lost_document(request, r) ? 0 : r;

        _cleanup_free_ char *redacted = redact_text(json_get_text(traces, "values"));
        return redacted || json_get_bool(traces, "hasSecret");
}

/* A page under a dialog cannot answer, and nothing can reach it until that is gone. */
static bool is_within_reach(const Tab *tab, const Tab *from) {
        return !tab->surface->dialog.type && (tab == from || tab->surface->opener_id || from->surface->opener_id);
}

int secret_check_scripts(Request *request, Tab *tab) {
        _cleanup_free_ Future **questions = nullptr;
        size_t n = 0;
        int r = 0;
        Frame *frame;
        Tab *each;

        if (!tab->set->used_secret)
                return 0;
        TAILQ_FOREACH(each, &tab->set->tabs, set_link)
                TAILQ_FOREACH(frame, &each->surface->frames, surface_link)
                        if (frame->document && is_within_reach(each, tab))
                                *ARRAY_APPEND(questions, n) = script_send(each, frame, "secretTraces", "[]");
        for (size_t i = 0; i < n; i++)
                if (r == 0)
                        r = read_traces(request, questions[i]);
                else
                        future_unref(questions[i]);
        if (r <= 0)
                return r;
        return request_fail(request, ERROR_POLICY_DENIED,
                            "Scripts are refused while the page, one of its frames or a tab that is tied to it holds a "
                            "secret. Use snapshot, expectText or expectUrl, or go to another page.");
}
