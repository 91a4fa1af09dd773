#include "base/files.h"
#include "commands/handlers.h"
#include "page/expect.h"

static bool is_wanted(const Request *request, const json_t *download) {
        return pattern_matches(json_get_text(request->params, "name"), json_get_text(download, "name"));
}

static json_t *next_unclaimed(const Request *request, const TabSet *set) {
        JSON_FOREACH(entry, set->download_log)
                if (!json_get_bool(entry, "claimed") && is_wanted(request, json_object_get(entry, "download")))
                        return entry;
        return NULL;
}

/* Browsers do not say why. What they had written is removed by now, so the disk is seldom full to the last byte. */
static int fail_download(Request *request, const char *directory, const char *name) {
        if (disk_is_nearly_full(directory))
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "The download of %s failed, and the disk of %s is nearly full. Free some space "
                                    "there, and start it again.",
                                    name, directory);
        return request_fail(request, ERROR_NETWORK_ERROR, "The download of %s failed. Start it again.", name);
}

static int claim(Request *request, const char *directory, json_t *entry) {
        json_t *download = json_object_get(entry, "download");
        _cleanup_free_ char *name = quote(json_get_text(download, "name"));

        json_set_bool(entry, "claimed", true);
        if (json_get_bool(download, "refused"))
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "%s was discarded: an action may start %d downloads. Start it again.", name,
                                    DOWNLOADS_MAX);
        if (!json_get_string(download, "path"))
                return fail_download(request, directory, name);
        json_object_update(request->data, download);
        return 0;
}

static int await_download(Request *request, TabSet *set) {
        for (;;) {
                json_t *entry = next_unclaimed(request, set);

                if (entry && !streq(json_get_string(json_object_get(entry, "download"), "state"), "running"))
                        return claim(request, set->engine->options.download_dir, entry);
                if (set->engine->gone)
                        return request_fail(request, ERROR_BROWSER_GONE,
                                            "The browser is gone. Close the task and start again.");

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
        if (json_get_bool(request->params, "wait"))
                return await_download(request, set);

        json_t *list = json_array();
        JSON_FOREACH(entry, set->download_log)
                if (is_wanted(request, json_object_get(entry, "download")))
                        json_array_append(list, json_object_get(entry, "download"));
        json_object_set_new(request->data, "downloads", list);
        json_set_string(request->data, "directory", set->engine->options.download_dir);
        return 0;
}
