#include <stdio.h>

#include "base/version.h"
#include "client/arguments.h"
#include "client/help.h"
#include "client/print.h"

#define EXIT_USAGE 2
#define EXIT_NO_INSTANCE 3

static void print_reply(const Client *client, const char *reply) {
        _cleanup_free_ char *copy = client->json ? nullptr : xstrdup(reply);
        _cleanup_json_ json_t *envelope = copy ? json_parse_repairing(copy, strlen(copy), nullptr) : nullptr;
        _cleanup_(text_clear) Text out = {}, complaint = {};

        if (client->json) {
                print_text(&out, reply);
                text_add(&out, "\n");
        } else {
                print_data(&out, json_object_get(envelope, "data"));
                if (!reply_is_ok(reply))
                        print_error(&complaint, json_object_get(envelope, "error"));
        }
        fputs(text_string(&out), stdout);
        fflush(stdout);
        fputs(text_string(&complaint), stderr);
}

static int run(Client *client, char **words, char **reply) {
        _cleanup_(arguments_clear) Arguments arguments = {};
        const Verb *verb = &arguments.verb;

        int r = arguments_parse(&arguments, client, words);
        if (r < 0)
                return r;
        if (arguments.help)
                help_print(verb->name ? verb : nullptr);
        else if (arguments.version)
                puts("browserusectl " VERSION);
        else if (!verb->name)
                return client_fail(client, ERROR_INVALID_PARAMS, "A verb is missing. See browserusectl --help.");
        else
                return verb->run(client, verb, arguments.params, reply);
        return 0;
}

int main(int argc, char **argv) {
        _cleanup_(client_clear) Client client = {};
        _cleanup_free_ char *reply = nullptr;

        json_set_alloc_funcs(xmalloc, free);

        int r = run(&client, argv + 1, &reply);
        if (r < 0) {
                _cleanup_json_ json_t *failure = client_failure(&client);

                free(reply);
                reply = json_dumps(failure, JSON_COMPACT);
        }
        if (reply)
                print_reply(&client, reply);
        if (fflush(stdout) != 0 || ferror(stdout)) {
                fputs("Cannot write the output.\n", stderr);
                return EXIT_FAILURE;
        }

        if (r < 0)
                return r == -ERROR_INVALID_PARAMS ? EXIT_USAGE
                       : r == -ERROR_NO_INSTANCE  ? EXIT_NO_INSTANCE
                                                  : EXIT_FAILURE;
        return !reply || reply_is_ok(reply) ? EXIT_SUCCESS : EXIT_FAILURE;
}
