/* Attaches to a browser that somebody else runs. */

#include <stdio.h>

#include "browser/endpoint.h"
#include "browser/launcher.h"
#include "browser/lock.h"
#include "config/paths.h"
#include "config/policy.h"

#define PROMPT_TIMEOUT (120 * SEC)

#define HOW_TO_ALLOW                                                                                                   \
        "In that browser (Chrome or Chromium 144 or later), open chrome://inspect/#remote-debugging, allow remote "    \
        "debugging, and start again."

/* The file holds the port, and on its second line the path. */
static char *read_active_port(const char *directory) {
        _cleanup_free_ char *path = xasprintf("%s/DevToolsActivePort", directory);
        char port[6], socket_path[256];
        FILE *file = fopen(path, "re");

        if (!file)
                return nullptr;

        int n = fscanf(file, "%5[0-9] /%255s", port, socket_path);
        fclose(file);
        return n == 2 ? xasprintf("ws://127.0.0.1:%s/%s", port, socket_path) : nullptr;
}

/* The file outlives its browser, whose port anything may have by now. So only a running browser's counts. */
static int find_user_browser(Plan *plan, char **ret_endpoint, Error *error) {
        const BrowserType *running = nullptr;

        BROWSER_TYPE_FOREACH(type)
                STRV_FOREACH(entry, type->family == FAMILY_CHROMIUM && (plan->type ?: type) == type ? type->data_dirs
                                                                                                    : nullptr) {
                        _cleanup_free_ char *directory = browser_data_path(entry), *holder = profile_holder(directory);

                        running = running ?: holder ? type : nullptr;
                        *ret_endpoint = holder ? read_active_port(directory) : nullptr;
                        if (*ret_endpoint) {
                                plan->type = type;
                                plan->profile_dir = path_resolve(directory);
                                return 0;
                        }
                }
        if (running)
                return error_set(error, ERROR_BROWSER_NOT_FOUND,
                                 "%s is running, but does not allow debugging. " HOW_TO_ALLOW, running->title);
        return error_set(error, ERROR_BROWSER_NOT_FOUND, "The user is not running %s. Start it first. " HOW_TO_ALLOW,
                         plan->type ? plan->type->title : "a browser that can be attached to");
}

static int connect_to_user(Request *request, Plan *plan, Wire **ret) {
        _cleanup_free_ char *endpoint = nullptr;

        int r = find_user_browser(plan, &endpoint, &request->error);
        if (r < 0)
                return r;
        if (!json_object_get(request->params, "timeoutMs"))
                request_set_timeout(request, PROMPT_TIMEOUT);
        request_progress(request, "Waiting for the user to allow debugging in %s", plan->type->title);
        r = endpoint_connect(request, endpoint, ret);
        if (r == -ERROR_POLICY_DENIED || r == -ERROR_TIMEOUT)
                return request_fail(request, -r, "%s Start again, and choose Allow when %s asks.",
                                    request->error.message, plan->type->title);
        if (r == -ERROR_BROWSER_GONE)
                return request_fail(request, ERROR_BROWSER_NOT_FOUND, "%s no longer allows debugging. " HOW_TO_ALLOW,
                                    plan->type->title);
        return r;
}

int browser_attach(Request *request, Browser *browser, const Config *config) {
        EngineOptions options = browser_engine_options(browser, config);
        Plan *plan = &browser->plan;
        Wire *wire;

        if (plan->type && plan->type->family != FAMILY_CHROMIUM)
                return request_fail(request, ERROR_UNSUPPORTED,
                                    "%s cannot be attached to. Chrome, Chromium, Edge and Brave can.",
                                    plan->type->title);
        if (config->proxy.host)
                return request_fail(request, ERROR_BROWSER_CONFLICT,
                                    "A browser that is already running cannot be given the proxy in [browser]. Let the "
                                    "service launch one, or remove the setting.");
        if (policy_lists_hosts(config))
                return request_fail(request, ERROR_POLICY_DENIED,
                                    "allowHosts and denyHosts in [policy] cannot be enforced in a browser that is "
                                    "already running. Let the service launch one, or use an instance without them.");

        int r = plan->endpoint ? endpoint_connect(request, plan->endpoint, &wire)
                               : connect_to_user(request, plan, &wire);
        if (r < 0)
                return r;
        r = engine_new_cdp(request, wire, &options, &browser->engine);
        if (r < 0)
                return r;

        /* All but Edge call themselves Chrome. */
        if (plan->endpoint) {
                bool edge = startswith(json_get_text(browser->engine->description, "product"), "Edg");
                plan->type = &browser_types[edge ? BROWSER_EDGE : BROWSER_CHROMIUM];
        }
        browser->had_content = true;
        return 0;
}
