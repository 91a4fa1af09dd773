#include "commands/site.h"

#include "config/policy.h"
#include "config/url.h"

int site_origin(Request *request, const TabSet *set, const char *url, const char *parameter, char **ret) {
        const char *address = url ?: set->current ? set->current->surface->top->url : nullptr;
        _cleanup_free_ char *origin = url_origin(address ?: "");

        if (!origin && url)
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "%s must be an http or https address, such as https://example.com.", parameter);
        if (!origin)
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "The current page belongs to no site. Go to one, or give %s.", parameter);

        int r = policy_check_request(set->config, origin, &request->error);
        if (r < 0)
                return r;
        *ret = TAKE_PTR(origin);
        return 0;
}

int refuse_parameters(Request *request, const char *const *names) {
        STRV_FOREACH(name, names)
                if (json_object_get(request->params, name))
                        return request_fail(request, ERROR_INVALID_PARAMS, "%s does not go with the action %s.", name,
                                            json_get_text(request->params, "action"));
        return 0;
}
