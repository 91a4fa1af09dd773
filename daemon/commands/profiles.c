#include "browser/clone.h"
#include "browser/profile.h"
#include "commands/handlers.h"

int command_list_profiles(Request *request, Instance *instance) {
        json_object_set_new(request->data, "profiles", profiles_describe(instance->config));
        return 0;
}

int command_clone_profile(Request *request, Instance *instance) {
        const json_t *params = request->params;

        return profile_clone(request, instance->config, json_get_text(params, "name"),
                             json_get_string(params, "sourceUserDataDir"),
                             json_get_string(params, "sourceProfileDirectory"));
}

int command_delete_profile(Request *request, Instance *instance) {
        return profile_delete(request, instance->config, json_get_text(request->params, "name"));
}
