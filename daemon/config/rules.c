/* Chromium's resolver fails every refused host, addresses included. Its rules cannot also express allowHosts, since
 * their exceptions would override the refusals. So allowHosts is the list of hosts that bypass a dead proxy.
 * Firefox gets a proxy script, which sends all that is refused to a dead proxy.
 *
 * A real proxy resolves names itself, so with one Chromium gets the script too. */

#include "config/rules.h"

#include <arpa/inet.h>
#include <ctype.h>

#include "config/policy.h"

#define DEAD_END "refused.invalid"
/* Chromium knows the proxy by this name, so that it can be reached on a host which pages cannot reach. */
#define PROXY_ALIAS "proxy.invalid"
#define RESOLVER_SWITCH "--host-resolver-rules="

static void add_name(Strv *globs, const char *name) {
        strv_add(globs, name);
        strv_take(globs, xasprintf("%s.", name));
}

static void add_globs(Strv *globs, const Strv *patterns) {
        STRV_FOREACH(pattern, patterns->items) {
                const char *domain = startswith(pattern, "*.");
                uint16_t halves[2];

                if (inet_pton(AF_INET, pattern, halves) == 1) {
                        strv_add(globs, pattern);
                        strv_take(globs, xasprintf("[::ffff:%x:%x]", ntohs(halves[0]), ntohs(halves[1])));
                } else if (pattern[0] == '[' || streq(pattern, "*"))
                        strv_add(globs, pattern);
                else
                        add_name(globs, pattern);
                if (domain)
                        add_name(globs, domain);
        }
}

void rules_add_refused(Strv *globs, const Config *config) {
        STRV_FOREACH(glob, STRV("169.254.*", "[::ffff:a9fe:*]", "[fe8?:*]", "[fe9?:*]", "[fea?:*]", "[feb?:*]"))
                strv_add(globs, glob);
        add_globs(globs, &config->deny_hosts);
}

/* Loopback addresses bypass a script, so beside a proxy it is the resolver that holds them to allowHosts. */
static void add_direct_hosts(Text *rules, const Config *config) {
        _cleanup_(error_clear) Error error = {};

        text_add(rules, ",MAP * ^NOTFOUND");
        STRV_FOREACH(host, STRV("localhost", "127.0.0.1"))
                if (policy_check_host(config, host, &error) >= 0)
                        text_printf(rules, ",EXCLUDE %s", host);
}

/* The first rule that matches counts. An IPv6 address has its brackets only together with its port. */
static char *resolver_switch(const Config *config, const char *own_rules) {
        _cleanup_(strv_clear) Strv globs = {};
        Text text = {};

        rules_add_refused(&globs, config);
        text_add(&text, RESOLVER_SWITCH "MAP " DEAD_END " ^NOTFOUND");
        if (config->proxy.host)
                text_printf(&text, ",MAP " PROXY_ALIAS " %s", config->proxy.host);
        STRV_FOREACH(glob, globs.items)
                text_printf(&text, ",MAP %s%s ^NOTFOUND", glob, glob[0] == '[' ? ":*" : "");
        if (config->proxy.host && config->allow_hosts.n > 0)
                add_direct_hosts(&text, config);
        if (own_rules)
                text_printf(&text, ",%s", own_rules);
        return text_take(&text);
}

/* Loopback addresses bypass every proxy unless that is revoked. */
static char *bypass_switch(const Config *config) {
        _cleanup_(strv_clear) Strv globs = {};
        Text text = {};

        add_globs(&globs, &config->allow_hosts);
        text_add(&text, "--proxy-bypass-list=<-loopback>");
        STRV_FOREACH(glob, globs.items)
                text_printf(&text, ";%s", glob);
        return text_take(&text);
}

/* A proxy script sees no brackets, and its globs become regular expressions with little escaping. */
static void add_match(Text *script, const Strv *globs) {
        text_add(script, "[");
        STRV_FOREACH(glob, globs->items) {
                text_add(script, "\"");
                for (const char *c = glob; *c; c++)
                        if (!strchr("[]", *c))
                                text_printf(script, "%s%c", strchr("$()+", *c) ? "\\\\" : "", *c);
                text_add(script, "\",");
        }
        text_add(script, "].some(glob => shExpMatch(host, glob))");
}

/* The script, as a data: URL. Chromium never sends loopback addresses to a proxy, so Firefox does not either. */
static void add_script(Text *url, const Config *config, const char *dead_end, const char *proxy_host) {
        _cleanup_(strv_clear) Strv refused = {}, allowed = {};
        _cleanup_(text_clear) Text script = {};

        rules_add_refused(&refused, config);
        add_globs(&allowed, &config->allow_hosts);
        text_add(&script, "function FindProxyForURL(url, host) { return ");
        add_match(&script, &refused);
        if (allowed.n > 0) {
                text_add(&script, " || !");
                add_match(&script, &allowed);
        }
        text_printf(&script, " ? 'PROXY %s:80' : ", dead_end);
        if (proxy_host)
                text_printf(&script,
                            "!/^(127[.][0-9.]+|::1|(.+[.])?localhost[.]?)$/.test(host) ? 'PROXY %s:%u' : ", proxy_host,
                            config->proxy.port);
        text_add(&script, "'DIRECT'; }");

        text_add(url, "data:,");
        for (const char *c = script.data; *c; c++)
                text_printf(url, isalnum(*c) ? "%c" : "%%%02X", *c);
}

static char *script_switch(const Config *config) {
        Text text = {};

        text_add(&text, "--proxy-pac-url=");
        add_script(&text, config, DEAD_END, PROXY_ALIAS);
        return text_take(&text);
}

static bool reroutes(const char *argument) {
        const char *name = argument + strspn(argument, "-");

        return startswith(name, "proxy-") || startswith(name, "no-proxy-server") ||
               startswith(name, "host-resolver-rules") || startswith(name, "host-rules");
}

/* Of its name, which is all that a message shows. */
static int switch_length(const char *argument) {
        return (int) strspn(argument, "abcdefghijklmnopqrstuvwxyz-");
}

int rules_add_switches(Strv *arguments, const Config *config, const Strv *extra_args, Error *error) {
        const char *own_rules = nullptr;

        STRV_FOREACH(argument, extra_args->items) {
                if (config->proxy.host && reroutes(argument))
                        return error_set(error, ERROR_BROWSER_CONFLICT,
                                         "%.*s in extraArgs would take requests past the proxy. Remove one of them.",
                                         switch_length(argument), argument);
                if (policy_lists_hosts(config) && reroutes(argument))
                        return error_set(error, ERROR_BROWSER_CONFLICT,
                                         "%.*s in extraArgs would take requests past allowHosts and denyHosts. "
                                         "Remove it, or those lists.",
                                         switch_length(argument), argument);
                own_rules = startswith(argument, RESOLVER_SWITCH) ?: own_rules;
        }

        strv_take(arguments, resolver_switch(config, own_rules));
        if (config->proxy.host)
                strv_take(arguments, script_switch(config));
        else if (config->allow_hosts.n > 0) {
                strv_add(arguments, "--proxy-server=" DEAD_END);
                strv_take(arguments, bypass_switch(config));
        } else if (config->deny_hosts.n > 0)
                strv_add(arguments, "--no-proxy-server"); /* a proxy resolves names itself */
        if (policy_lists_hosts(config))
                strv_add(arguments, "--webrtc-ip-handling-policy=disable_non_proxied_udp");
        return 0;
}

void rules_add_preferences(Text *preferences, const Config *config) {
        text_add(preferences, "pref('network.proxy.type', 2, locked);"
                              "pref('network.proxy.no_proxies_on', '', locked);"
                              "pref('network.proxy.allow_hijacking_localhost', true, locked);"
                              "pref('network.proxy.failover_direct', false, locked);"
                              "pref('network.dns.blockDotOnion', true, locked);"
                              "pref('network.proxy.autoconfig_url', '");
        /* Firefox fails a name in .onion without looking it up. */
        add_script(preferences, config, "refused.onion", config->proxy.host);
        text_add(preferences, "', locked);");
        if (policy_lists_hosts(config))
                text_add(preferences, "pref('media.peerconnection.ice.proxy_only', true, locked);");
}
