#include "config/policy.h"

#include <sys/stat.h>

#include "base/files.h"
#include "config/host.h"
#include "config/paths.h"
#include "config/url.h"

int policy_check_host(const Config *config, const char *host, Error *error) {
        if (host_is_link_local(host))
                return error_set(error, ERROR_POLICY_DENIED,
                                 "%s is a link-local address, where cloud machines serve their credentials. No "
                                 "setting opens these.",
                                 host);
        if (host_matches(host, &config->deny_hosts))
                return error_set(error, ERROR_POLICY_DENIED, "The host %s is refused by denyHosts in [policy].", host);
        if (config->allow_hosts.n > 0 && !host_matches(host, &config->allow_hosts))
                return error_set(error, ERROR_POLICY_DENIED, "The host %s is not among allowHosts in [policy].", host);
        return 0;
}

bool policy_lists_hosts(const Config *config) {
        return config->allow_hosts.n > 0 || config->deny_hosts.n > 0;
}

bool policy_trusts_host(const Config *config, const char *host) {
        return host_matches(host, &config->insecure_hosts);
}

static bool lies_in(const char *path, const char *directory) {
        _cleanup_free_ char *resolved = directory ? path_resolve(directory) : nullptr;

        return resolved && path_is_within(path, resolved);
}

static bool is_opened(const Config *config, const char *path) {
        STRV_FOREACH(directory, config->file_dirs.items)
                if (lies_in(path, directory))
                        return true;
        return false;
}

/* A profile is known by its content, so this covers those of other instances and of the user's own browsers. Pages
 * choose the names of downloads, so those prove nothing. */
static bool is_private(const Config *config, const char *path) {
        _cleanup_free_ char *directory = xstrdup(path), *downloads = path_resolve(config->download_dir);

        for (char *end = strchr(directory, '\0'); end && end > directory; end = strrchr(directory, '/')) {
                *end = '\0';
                if (!streq(directory, downloads) &&
                    (directory_has(directory, PROFILE_MARKER) || family_of_profile(directory) >= 0))
                        return true;
        }
        return lies_in(path, config->profiles_dir) || lies_in(path, config->runtime_dir);
}

static int fail_private(Error *error, const char *what) {
        return error_set(
                error, ERROR_POLICY_DENIED,
                "%s is part of a browser profile or of the service's private state, which no page may be given.", what);
}

int policy_check_descriptor(const Config *config, int fd, Error *error) {
        _cleanup_free_ char *link = xasprintf("/proc/self/fd/%d", fd), *path = realpath(link, nullptr);

        return path && is_private(config, path) ? fail_private(error, "The file") : 0;
}

/* The refusal comes first, so that a caller does not learn which files exist elsewhere. */
static int check_file(const Config *config, const char *path, bool upload, char **ret, Error *error) {
        _cleanup_free_ char *resolved = path_resolve(path), *quoted = quote(path);
        struct stat st;

        if (!is_opened(config, resolved) && !(upload && lies_in(resolved, config->download_dir)))
                return error_set(error, ERROR_POLICY_DENIED, "%s is not within %sfileDirs in [policy]. %s", quoted,
                                 upload ? "the download directory or " : "",
                                 upload ? "Hand the file over with browserusectl, or add its directory there."
                                        : "Add its directory there, or serve it over HTTP.");
        if (is_private(config, resolved))
                return fail_private(error, quoted);
        if (stat(resolved, &st) < 0)
                return error_set(error, ERROR_INVALID_PARAMS, "Cannot open %s: %m.", quoted);
        if (!S_ISREG(st.st_mode) && (upload || !S_ISDIR(st.st_mode)))
                return error_set(error, ERROR_INVALID_PARAMS, "%s is not a regular file.", quoted);
        *ret = TAKE_PTR(resolved);
        return 0;
}

int policy_check_upload(const Config *config, const char *path, char **ret, Error *error) {
        _cleanup_free_ char *quoted = quote(path);

        if (path[0] != '/')
                return error_set(error, ERROR_INVALID_PARAMS, "The path %s is not absolute.", quoted);
        return check_file(config, path, true, ret, error);
}

static int check_file_url(const Config *config, const Url *url, char **ret, Error *error) {
        _cleanup_free_ char *path = url_to_path(url), *resolved = nullptr;

        if (!path)
                return error_set(error, ERROR_POLICY_DENIED, "Only local files can be opened, as file:///PATH.");

        int r = check_file(config, path, false, &resolved, error);
        if (r < 0)
                return r;

        _cleanup_free_ char *address = url_from_path(resolved);
        *ret = xasprintf("%s%s", address, url->rest + strcspn(url->rest, "?#"));
        return 0;
}

static bool is_blank(const Url *url) {
        const char *rest = streq(url->scheme, "about") ? startswith(url->rest, "blank") : nullptr;

        return rest && strcspn(rest, "?#") == 0;
}

static int check_destination(const Config *config, const Url *url, Error *error) {
        if (STR_IN_SET(url->scheme, "http", "https"))
                return policy_check_host(config, url->host, error);
        if (streq(url->scheme, "data") || is_blank(url))
                return 0;
        return error_set(error, ERROR_POLICY_DENIED,
                         "%.40s: URLs are refused. Use http, https, data, about:blank, or file within fileDirs.",
                         url->scheme);
}

int policy_check_url(const Config *config, const char *text, char **ret, Error *error) {
        _cleanup_(url_clear) Url url = {};

        int r = url_parse(text, &url, error);
        if (r < 0)
                return r;
        if (streq(url.scheme, "file"))
                return check_file_url(config, &url, ret, error);
        r = check_destination(config, &url, error);
        if (r < 0)
                return r;
        *ret = url_format(&url);
        return 0;
}

/* The browser itself keeps pages from its inner schemes, and those that it allows, such as blob:, lead nowhere. */
int policy_check_request(const Config *config, const char *text, Error *error) {
        _cleanup_(url_clear) Url url = {};
        _cleanup_free_ char *resolved = nullptr;

        int r = url_parse(text, &url, error);
        if (r < 0)
                return r;
        if (streq(url.scheme, "file"))
                return check_file_url(config, &url, &resolved, error);
        return url.host ? policy_check_host(config, url.host, error) : 0;
}
