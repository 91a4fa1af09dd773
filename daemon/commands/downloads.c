#include "base/files.h"
#include "commands/handlers.h"
#include "commands/output.h"
#include "page/expect.h"

static bool is_wanted(const Request *request, const json_t *download) {
        return pattern_matches(json_get_text(request->params, "name"), json_get_text(download, "name"));
}

static json_t *next_unclaimed(const Request *request, const TabSet *set) {
        JSON_FOREACH(entry, set->download_log)
                if (!json_get_bool(entry, "claimed") && is_wanted(request, json_object_get(entry, "download")))
                        return entry;
        return nullptr;
}

static bool is_on_insecure_host(const Engine *engine, const json_t *download) {
        const Guard *guard = &engine->options.guard;
        const char *url = json_get_string(download, "url");

        return startswith(url, "https:") && guard->trusts && guard->trusts(guard->policy, url);
}

/* Browsers do not say why. What they had written is removed by now, so the disk is seldom full to the last byte. */
static int fail_download(Request *request, const Engine *engine, const json_t *download) {
        _cleanup_free_ char *name = quote(json_get_text(download, "name"));
        const char *directory = engine->options.download_dir;

        if (json_get_bool(download, "refused"))
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "%s was discarded: an action may start %d downloads. Start it again.", name,
                                    DOWNLOADS_MAX);
        if (json_get_bool(download, "tooLarge"))
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "%s was stopped: a download may have %d GiB. Fetch it with another program.", name,
                                    DOWNLOAD_GIB_MAX);
        if (streq(json_get_string(download, "full"), "directory"))
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "%s was refused: %s may hold %d GiB in %d files. Move or remove some, and start it "
                                    "again.",
                                    name, directory, ROOM_GIB_MAX, ROOM_FILES_MAX);
        if (json_get_string(download, "full") || disk_is_nearly_full(directory))
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "The download of %s failed, and the disk of %s is nearly full. Free some space "
                                    "there, and start it again.",
                                    name, directory);
        return request_fail(request, ERROR_NETWORK_ERROR, "The download of %s failed. %s", name,
                            is_on_insecure_host(engine, download)
                                    ? "insecureHosts does not cover a link with the attribute download. Navigate to "
                                      "its address instead."
                                    : "Start it again.");
}

static int deliver(Request *request, const Engine *engine, json_t *download) {
        _cleanup_json_ json_t *facts = json_incref(download);

        if (!json_get_string(facts, "path"))
                return fail_download(request, engine, facts);

        int r = json_object_get(request->params, "fd") ? output_copy(request, json_get_text(facts, "path")) : 0;
        if (r >= 0)
                json_object_update(request->data, facts);
        return r;
}

/* One that could not be copied is left for the next wait. */
static int claim(Request *request, const Engine *engine, json_t *found) {
        _cleanup_json_ json_t *entry = json_incref(found);
        json_t *download = json_object_get(entry, "download");

        int r = deliver(request, engine, download);
        json_set_bool(entry, "claimed", r >= 0 || !json_object_get(download, "path"));
        return r;
}

static int deliver_latest(Request *request, const TabSet *set) {
        for (size_t i = json_array_size(set->download_log); i-- > 0;) {
                json_t *download = json_object_get(json_array_get(set->download_log, i), "download");

                if (!is_wanted(request, download))
                        continue;
                if (streq(json_get_string(download, "state"), "running"))
                        break;
                return deliver(request, set->engine, download);
        }
        return request_fail(request, ERROR_INVALID_PARAMS, "No such download has ended yet. Add wait, or list them.");
}

static int await_download(Request *request, TabSet *set) {
        for (;;) {
                json_t *entry = next_unclaimed(request, set);

                if (entry && !streq(json_get_string(json_object_get(entry, "download"), "state"), "running"))
                        return claim(request, set->engine, entry);
                if (tab_set_check_browser(request, set) < 0)
                        return -ERROR_BROWSER_GONE;

                int r = request_wait(request, &set->engine->downloads_changed, FOREVER,
                                     entry ? "the download to end" : "a download to begin");
                if (r < 0)
                        return r;
        }
}

int command_downloads(Request *request, Task *task) {
        TabSet *set = task->tabs;

        if (!set->engine->options.download_dir)
                return request_fail(request, ERROR_UNSUPPORTED,
                                    "An attached browser keeps its downloads to itself. Look in its own directory.");
        if (output_check(request) < 0)
                return -ERROR_INVALID_PARAMS;
        if (json_get_bool(request->params, "wait"))
                return await_download(request, set);
        if (json_object_get(request->params, "fd"))
                return deliver_latest(request, set);

        json_t *list = json_array();
        JSON_FOREACH(entry, set->download_log)
                if (is_wanted(request, json_object_get(entry, "download")))
                        json_array_append(list, json_object_get(entry, "download"));
        json_object_set_new(request->data, "downloads", list);
        json_set_string(request->data, "directory", set->engine->options.download_dir);
        return 0;
}
