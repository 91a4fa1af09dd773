#pragma once

/* The command table. Each command and each kind of act is declared once, in schema/table/, and every interface
 * derives from that: validation, D-Bus, the command line and the reference page. */

#include "base/error.h"
#include "base/json.h"

#define TIMEOUT_DEFAULT_MS 30000
#define TIMEOUT_MAX_MS 3600000
#define TASK_ID_MAX 128
#define BATCH_STEPS_MAX 200

typedef enum ParamType {
        PARAM_STRING,
        PARAM_BOOLEAN,
        PARAM_INTEGER,
        PARAM_NUMBER,
        PARAM_STRINGS, /* a list of strings; a lone string reads as a list of one */
        PARAM_OBJECT,
        PARAM_LIST, /* of any values */
} ParamType;

typedef struct Param {
        const char *name;
        ParamType type;
        const char *summary;
        const char *fallback;      /* the default, as JSON */
        const char *const *values; /* all that a string, or each string of a list, may be */
        double min, max;           /* of a number; unchecked if both are 0 */
        bool required;
        const char *unless; /* the parameter that may stand in for a required one */
} Param;

/* Decides how a command is addressed and queued, and what its handler is given. */
typedef enum CommandScope {
        SCOPE_INSTANCE,  /* names no task */
        SCOPE_LIFECYCLE, /* names a task, which need not exist, and skips its queue */
        SCOPE_TASK,      /* runs in the task's queue */
        SCOPE_PAGE,      /* the same, on the task's current tab */
        SCOPE_ACT,       /* a kind of "act" */
} CommandScope;

typedef enum CommandFlags {
        COMMAND_ANSWERS_DIALOG = 1 << 0, /* skips the queue, and is for when a dialog is open */
        COMMAND_EXPECTS_CHANGE = 1 << 1, /* the page is watched for a while if nothing changed */
        COMMAND_NAVIGATES = 1 << 2,      /* needs nothing of the page that it leaves */
        COMMAND_BESIDE_PERSON = 1 << 7,  /* does not wait for a person who has taken over */
} CommandFlags;

typedef struct Command {
        const char *name; /* the method, or the kind */
        CommandScope scope;
        const char *summary;
        const Param *params; /* up to one without a name */
        /* The parameters that the command line takes by position. "target" is a ref or a selector, and a list takes
         * all remaining arguments. */
        const char *const *positional;
        unsigned timeout_ms; /* the default for what waits for a person or a disk; else 0 */
        CommandFlags flags;
} Command;

extern const Command commands[];
extern const size_t n_commands;

/* Every method in the table has a row, except "act", which has one for each kind. */
const Command *command_find(const char *method);
const Command *command_find_kind(const char *kind);
const Param *command_find_param(const Command *command, const char *name);

/* Finds the row of a call and checks the parameters against it. They are then complete and exactly typed: defaults
 * are filled in and nulls are gone. */
int schema_validate(const char *method, json_t *params, const Command **ret, Error *error);
