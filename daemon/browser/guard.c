#include "browser/guard.h"

#include "config/policy.h"
#include "config/url.h"

static bool allows(const void *config, const char *url) {
        _cleanup_(error_clear) Error error = {};

        return policy_check_request(config, url, &error) >= 0;
}

static bool trusts(const void *config, const char *text) {
        _cleanup_(error_clear) Error error = {};
        _cleanup_(url_clear) Url url = {};

        return url_parse(text, &url, &error) >= 0 && url.host && policy_trusts_host(config, url.host);
}

Guard guard_make(const Config *config, bool attached) {
        return (Guard){
                /* The network's rules never hear of a page that a cache supplies. */
                .documents = attached || policy_lists_hosts(config),
                /* Only a file can lead to a file. */
                .files = config->file_dirs.n > 0,
                .allows = allows,
                .trusts = config->insecure_hosts.n > 0 ? trusts : nullptr,
                .policy = config,
        };
}
