#include "client/arguments.h"

#include <ctype.h>
#include <unistd.h>

#include "base/strv.h"
#include "base/suggest.h"
#include "client/value.h"
#include "schema/names.h"

typedef struct Parser {
        Arguments *arguments;
        Client *client;
        const char *port;
        char **next;
        Param *params; /* of the verb, once it is known */
        const char **operands;
        size_t n_operands;
} Parser;

/* --name or --name=value */
typedef struct Option {
        const char *name;
        const char *value;
} Option;

#define fail(parser, ...) client_fail((parser)->client, ERROR_INVALID_PARAMS, __VA_ARGS__)

void arguments_clear(Arguments *arguments) {
        json_decref(arguments->params);
}

static void parser_clear(Parser *parser) {
        free(parser->params);
        free(parser->operands);
}

static int set(Parser *parser, const Param *param, const char *word) {
        return value_set(parser->arguments->params, param, word, &parser->client->error);
}

static bool is_given(const Parser *parser, const char *name) {
        return json_object_get(parser->arguments->params, name);
}

static int take_value(Parser *parser, Option option, const char **ret) {
        if (!option.value && !*parser->next)
                return fail(parser, "--%s needs a value.", option.name);
        *ret = option.value ?: *parser->next++;
        return 0;
}

static const Param *find_option(const Parser *parser, const char *name) {
        _cleanup_free_ char *wanted = name_to_kebab(name);

        for (const Param *param = parser->params; param && param->name; param++) {
                _cleanup_free_ char *kebab = name_to_kebab(param->name);

                if (streq(kebab, wanted))
                        return param;
        }
        return nullptr;
}

static int fail_unknown_option(Parser *parser, const char *name) {
        _cleanup_(strv_clear) Strv names = {};

        for (const Param *param = parser->params; param && param->name; param++) {
                _cleanup_free_ char *kebab = name_to_kebab(param->name);

                strv_take(&names, xasprintf("--%s", kebab));
        }
        STRV_FOREACH(general, STRV("--port", "--id", "--json", "--system", "--host", "--help"))
                strv_add(&names, general);

        _cleanup_free_ char *word = xasprintf("--%s", name), *quoted = quote(word);
        _cleanup_free_ char *hint = suggest(word, (const char *const *) names.items);
        return fail(parser, "Unknown option %s. %s", quoted, hint);
}

static int read_verb_option(Parser *parser, Option option) {
        const char *negated = streq(option.name, "headful") ? "headless" : startswith(option.name, "no-");
        const Param *param = find_option(parser, negated ?: option.name);
        const char *value;

        if (!param || (negated && (param->type != PARAM_BOOLEAN || option.value)))
                return fail_unknown_option(parser, option.name);
        if (param->type == PARAM_BOOLEAN)
                return set(parser, param, negated ? "false" : option.value ?: "true");

        int r = take_value(parser, option, &value);
        return r < 0 ? r : set(parser, param, value);
}

static int read_option(Parser *parser, const char *word) {
        const char *equals = strchrnul(word, '=');
        _cleanup_free_ char *name = xstrndup(word, equals - word);
        Option option = { name, *equals ? equals + 1 : nullptr };
        bool *flags[] = { &parser->client->json, &parser->client->system, &parser->arguments->help,
                          &parser->arguments->version };
        int flag = strv_index(STRV("json", "system", "help", "version"), word);

        if (flag >= 0) {
                *flags[flag] = true;
                return 0;
        }
        if (streq(name, "port"))
                return take_value(parser, option, &parser->port);
        if (streq(name, "host"))
                return take_value(parser, option, &parser->client->host);
        if (streq(name, "id"))
                return take_value(parser, option, &parser->client->task);
        return read_verb_option(parser, option);
}

static int read_operand(Parser *parser, const char *word) {
        if (parser->params) {
                *ARRAY_APPEND(parser->operands, parser->n_operands) = word;
                return 0;
        }
        /* The kinds are verbs themselves, so "act click" is "click". */
        if (streq(word, "act"))
                return 0;

        /* It is no verb by itself, but "help profile" explains those that it opens. */
        if (streq(word, "profile") && (streq(*parser->next, "--help") || streq(*parser->next, "-h"))) {
                parser->next++;
                return read_operand(parser, "help") ?: read_operand(parser, word);
        }

        bool has_two_words = streq(word, "profile") && *parser->next && !startswith(*parser->next, "-");
        _cleanup_free_ char *name = has_two_words ? xasprintf("%s %s", word, *parser->next++) : xstrdup(word);

        int r = verb_find(name, &parser->arguments->verb, &parser->client->error);
        if (r < 0)
                return r;
        parser->params = verb_params(&parser->arguments->verb);
        return 0;
}

/* Only words that open with two dashes are options, so that text and numbers may open with one. */
static int read_words(Parser *parser) {
        bool only_operands = false;
        int r = 0;

        while (r >= 0 && *parser->next) {
                const char *word = *parser->next++;

                if (!only_operands && streq(word, "--"))
                        only_operands = true;
                else if (!only_operands && streq(word, "-h"))
                        parser->arguments->help = true;
                else if (!only_operands && streq(word, "-H"))
                        r = read_option(parser, "host");
                else if (!only_operands && streq(word, "-o") && param_find(parser->params, "output"))
                        r = read_option(parser, "output");
                else if (!only_operands && startswith(word, "--"))
                        r = read_option(parser, word + 2);
                else
                        r = read_operand(parser, word);
        }
        return r;
}

static bool has_target(const Parser *parser) {
        STRV_FOREACH(name, STRV("ref", "selector", "role", "name", "x"))
                if (is_given(parser, name))
                        return true;
        return false;
}

/* Whether a leading target is left out, because the only operand is needed for the place after it. */
static bool omits_target(const Parser *parser) {
        const char *const *places = parser->arguments->verb.positional;
        const Param *following = places && streq(places[0], "target") ? param_find(parser->params, places[1]) : nullptr;

        return parser->n_operands == 1 && following && following->required && !is_given(parser, following->name) &&
               !(following->unless && is_given(parser, following->unless)) && !has_target(parser);
}

/* The parameter that a word fills at a place of the verb, or nullptr if the place is to be passed over. */
static const Param *param_at(const Parser *parser, const char *const *place, const char *word) {
        const Param *param = param_find(parser->params, *place);

        if (streq(*place, "target"))
                return has_target(parser) || omits_target(parser)
                               ? nullptr
                               : param_find(parser->params, value_is_ref(word) ? "ref" : "selector");
        if (streq(*place, "toRef") && !value_is_ref(word))
                return param_find(parser->params, "toSelector");
        if (param->type != PARAM_STRINGS && is_given(parser, *place))
                return nullptr;

        /* A mere word is rather a misspelt value than a selector. */
        bool is_target = value_is_ref(word) || strpbrk(word, "#.[:> ");
        return param->values && !param->required && streq(place[1], "target") && is_target ? nullptr : param;
}

static int place_operands(Parser *parser) {
        const Verb *verb = &parser->arguments->verb;
        const char *const *place = verb->positional;

        if (omits_target(parser) && value_is_ref(parser->operands[0]))
                return fail(parser, "%s needs %s after the ref. If %s is no ref, write --%s %s.", verb->name, place[1],
                            parser->operands[0], place[1], parser->operands[0]);

        for (size_t i = 0; i < parser->n_operands;) {
                if (!place || !*place)
                        return fail(parser,
                                    "Too many arguments; quote text that has spaces. See browserusectl %s --help.",
                                    verb->name);

                const Param *param = param_at(parser, place, parser->operands[i]);
                if (param && set(parser, param, parser->operands[i++]) < 0)
                        return -ERROR_INVALID_PARAMS;
                if (!param || param->type != PARAM_STRINGS)
                        place++;
        }
        return 0;
}

static void complete_urls(const Arguments *arguments) {
        if (STR_IN_SET(arguments->verb.name, "network", "route")) /* their url is a pattern */
                return;
        STRV_FOREACH(name, STRV("url", "origin")) {
                const char *url = json_get_string(arguments->params, name);
                _cleanup_free_ char *complete = url ? value_infer_scheme(url) : nullptr;

                if (complete)
                        json_set_string(arguments->params, name, complete);
        }
}

/* The daemon has another working directory. */
static void complete_directories(const Arguments *arguments) {
        STRV_FOREACH(name, STRV("userDataDir", "sourceUserDataDir")) {
                const char *path = json_get_string(arguments->params, name);
                _cleanup_free_ char *here = isempty(path) || strchr("/~", path[0]) ? nullptr : get_current_dir_name();

                if (here)
                        json_object_set_new(arguments->params, name, json_sprintf("%s/%s", here, path));
        }
}

/* Leaves out what ssh would read as an option, or a shell as more than a word. */
static bool is_host(const char *text) {
        for (const char *p = text; *p; p++)
                if (!isalnum((unsigned char) *p) && !strchr("@.-_:[]%", *p))
                        return false;
        return text[0] && text[0] != '-' && text[0] != ':';
}

static const char *getenv_or(const char *name, const char *fallback) {
        const char *value = getenv(name);

        return isempty(value) ? fallback : value;
}

int arguments_parse(Arguments *arguments, Client *client, char **words) {
        _cleanup_(parser_clear) Parser parser = { arguments, client, getenv_or("BROWSERUSE_PORT", nullptr),
                                                  .next = words };

        arguments->params = json_object();
        client->port = PORT_DEFAULT;
        client->task = getenv_or("BROWSERUSE_ID", "default");

        int r = read_words(&parser);
        if (r < 0) {
                /* Whoever asked for JSON gets the complaint in JSON, wherever the option stands. */
                client->json |= strv_index((const char *const *) parser.next, "--json") >= 0;
                return r;
        }
        if (arguments->help)
                return 0;
        if (parser.port && port_parse(parser.port, &client->port, &client->error) < 0)
                return -ERROR_INVALID_PARAMS;

        if (client->host && !is_host(client->host))
                return fail(&parser, "--host takes HOST or USER@HOST, with :PORT after it if ssh needs one.");
        client->system |= !!client->host;

        r = place_operands(&parser);
        complete_urls(arguments);
        if (!client->host)
                complete_directories(arguments);
        return r;
}
