#include "browser/keyring.h"

#include <sqlite3.h>
#include <systemd/sd-bus.h>

#include "base/worker.h"
#include "browser/profile.h"
#include "config/url.h"

#define CALL_TIMEOUT (5 * SEC)
#define SECRETS "org.freedesktop.secrets"
#define SECRETS_PATH "/org/freedesktop/secrets"
#define SECRETS_SERVICE "org.freedesktop.Secret.Service"

/* A value opens with "v10" under the basic store's fixed key, and with "v11" or "v12" under a keyring's. */
#define SEALED(table, column) "SELECT 1 FROM " table " WHERE hex(substr(" column ", 1, 3)) IN ('763131', '763132')"

static const struct {
        const char *file, *query;
} databases[] = {
        { "Cookies", SEALED("cookies", "encrypted_value") },
        { "Network/Cookies", SEALED("cookies", "encrypted_value") },
        { "Login Data", SEALED("logins", "password_value") },
};

static bool has_row(const char *path, const char *query) {
        _cleanup_free_ char *url = url_from_path(path), *read_only = xasprintf("%s?immutable=1", url);
        sqlite3_stmt *statement = nullptr;
        sqlite3 *database = nullptr;

        bool found =
                sqlite3_open_v2(read_only, &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr) == SQLITE_OK &&
                sqlite3_prepare_v2(database, query, -1, &statement, nullptr) == SQLITE_OK &&
                sqlite3_step(statement) == SQLITE_ROW;
        sqlite3_finalize(statement);
        sqlite3_close(database);
        return found;
}

bool profile_needs_keyring(const char *directory) {
        _cleanup_(strv_clear) Strv people = list_subdirectories(directory);

        STRV_FOREACH(person, people.items)
                for (size_t i = 0; i < ELEMENTSOF(databases); i++) {
                        _cleanup_free_ char *path = xasprintf("%s/%s/%s", directory, person, databases[i].file);

                        if (has_row(path, databases[i].query))
                                return true;
                }
        return false;
}

const char *keyring_of_desktop() {
        if (!strstr(getenv("XDG_CURRENT_DESKTOP") ?: "", "KDE"))
                return PASSWORD_STORE_SECRET_SERVICE;
        return streq(getenv("KDE_SESSION_VERSION"), "6") ? "kwallet6" : "kwallet5";
}

/* These three return what is wrong, or nullptr. */

static const char *probe_collection(sd_bus *bus) {
        int locked;

        if (sd_bus_get_property_trivial(bus, SECRETS, SECRETS_PATH "/aliases/default",
                                        "org.freedesktop.Secret.Collection", "Locked", nullptr, 'b', &locked) < 0)
                return "no Secret Service with a default keyring answers on the session bus";
        return locked ? "it is locked" : nullptr;
}

/* A keyring without the key is as bad as none: Chromium would make a new key. */
static const char *probe_key(sd_bus *bus, const BrowserType *type) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = nullptr;

        if (sd_bus_call_method(bus, SECRETS, SECRETS_PATH, SECRETS_SERVICE, "SearchItems", nullptr, &reply, "a{ss}", 1,
                               type->keyring_name ? "application" : "xdg:schema",
                               type->keyring_name ?: "chrome_libsecret_os_crypt_password_v2") < 0 ||
            sd_bus_message_enter_container(reply, 'a', "o") < 0)
                return "no Secret Service answers on the session bus";
        if (sd_bus_message_at_end(reply, false) == 0)
                return nullptr;
        return probe_collection(bus) ?: "it does not hold this browser's key";
}

static const char *probe_wallet(sd_bus *bus, char version) {
        _cleanup_free_ char *service = xasprintf("org.kde.kwalletd%c", version);
        _cleanup_free_ char *path = xasprintf("/modules/kwalletd%c", version);
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *name = nullptr, *state = nullptr;
        const char *wallet;
        int is_open;

        if (sd_bus_call_method(bus, service, path, "org.kde.KWallet", "networkWallet", nullptr, &name, "") < 0 ||
            sd_bus_message_read(name, "s", &wallet) < 0 ||
            sd_bus_call_method(bus, service, path, "org.kde.KWallet", "isOpen", nullptr, &state, "s", wallet) < 0 ||
            sd_bus_message_read(state, "b", &is_open) < 0)
                return "KWallet does not answer on the session bus";
        return is_open ? nullptr : "it is locked";
}

static const char *probe(StoreChoice *choice, const char *store, bool only_if_running) {
        _cleanup_(sd_bus_close_unrefp) sd_bus *bus = nullptr;
        const char *version = startswith(store, "kwallet"), *address;

        if (sd_bus_open_user(&bus) < 0 || sd_bus_get_address(bus, &address) < 0)
                return "there is no session bus";
        sd_bus_set_method_call_timeout(bus, CALL_TIMEOUT);
        replace_string(&choice->bus_address, address);
        if (version)
                return probe_wallet(bus, version[0]);
        /* Starting a keyring can put a prompt on the screen. */
        if (only_if_running && sd_bus_get_name_creds(bus, SECRETS, 0, nullptr) < 0)
                return "it is not running";
        return choice->has_sealed_logins ? probe_key(bus, choice->type) : probe_collection(bus);
}

static int choose(Worker *worker, Error *error) {
        StoreChoice *choice = worker->userdata;

        choice->has_sealed_logins = profile_needs_keyring(choice->directory);
        choice->store = choice->recorded ?: choice->is_new ? choice->preferred : PASSWORD_STORE_BASIC;
        if (!choice->store) {
                choice->store = probe(choice, PASSWORD_STORE_SECRET_SERVICE, true) ? PASSWORD_STORE_BASIC
                                                                                   : PASSWORD_STORE_SECRET_SERVICE;
                return 0;
        }
        /* Whatever the marker says, somebody may have opened the profile by hand since. A keyring opens both kinds. */
        if (streq(choice->store, PASSWORD_STORE_BASIC) && choice->has_sealed_logins)
                choice->store = keyring_of_desktop();

        const char *problem =
                streq(choice->store, PASSWORD_STORE_BASIC) ? nullptr : probe(choice, choice->store, false);
        if (!problem)
                return 0;
        return error_set(error, ERROR_KEYRING_UNAVAILABLE,
                         "The profile %s keeps its key in the keyring (%s), but %s. %s was not started, since it "
                         "deletes the logins that it cannot decrypt. Unlock the keyring in the session where the "
                         "profile was made, or use another profile.",
                         choice->directory, choice->store, problem, choice->type->title);
}

int keyring_choose(Request *request, StoreChoice *choice) {
        return worker_run(request, &(Worker){ .work = choose, .userdata = choice }, "the keyring");
}
