#include "schema/schema.h"

#define PARAM(type_, name_, summary_, ...) { .name = name_, .type = PARAM_##type_, .summary = summary_, __VA_ARGS__ }

/* Every command takes a timeout. */
#define PARAMS_AND_TIMEOUT(default_, ...)                                                                              \
        .params = (const Param[]) {                                                                                    \
                __VA_ARGS__ __VA_OPT__(, )                                                                             \
                        PARAM(INTEGER, "timeoutMs", "Give up after this long (default " default_ ")", .min = 1,        \
                              .max = TIMEOUT_MAX_MS),                                                                  \
                        {},                                                                                            \
        }

#define PARAMS(...) PARAMS_AND_TIMEOUT("30000, or 24000 through a bus", __VA_ARGS__)
/* For what waits for a person or a disk. */
#define PATIENT_PARAMS(default_ms, ...) PARAMS_AND_TIMEOUT(#default_ms, __VA_ARGS__), .timeout_ms = default_ms

#define COMMAND(scope_, name_, summary_, ...)                                                                          \
        { .name = #name_, .scope = SCOPE_##scope_, .summary = summary_, __VA_ARGS__ },

const Command commands[] = {
#include "schema/table.def"
};

const size_t n_commands = ELEMENTSOF(commands);

static const Command *find(const char *name, bool kind) {
        for (size_t i = 0; i < n_commands; i++)
                if ((commands[i].scope == SCOPE_ACT) == kind && streq(commands[i].name, name))
                        return &commands[i];
        return nullptr;
}

const Command *command_find(const char *method) {
        return find(method, false);
}

const Command *command_find_kind(const char *kind) {
        return find(kind, true);
}

const Param *command_find_param(const Command *command, const char *name) {
        for (const Param *param = command->params; param->name; param++)
                if (streq(param->name, name))
                        return param;
        return nullptr;
}
