#include "frontend/notifier.h"

#include "base/log.h"
#include "base/redact.h"
#include "task/present.h"
#include "task/takeover.h"

#define SERVICE "org.freedesktop.Notifications"
#define OBJECT "/org/freedesktop/Notifications"
#define OWNER_MATCH                                                                                                    \
        "type='signal',sender='org.freedesktop.DBus',interface='org.freedesktop.DBus',member='NameOwnerChanged',"      \
        "arg0='" SERVICE "'"

/* Of one handoff. It outlasts that while the server has yet to say what to withdraw. */
typedef struct Notice {
        Notifier *notifier;
        Task *task;
        unsigned handoff;
        char *message;
        sd_bus_slot *call; /* under way */
        char *server;      /* the unique name of who shows it */
        uint32_t id;
        bool ended, dismissed;
        bool was_followed; /* some servers close it for any button, though Done is still needed */
        LIST_ENTRY(Notice) link;
} Notice;

struct Notifier {
        sd_bus *bus;
        Observer observer;
        sd_bus_slot *match, *owner_match;
        LIST_HEAD(, Notice) notices;
};

static void notice_free(Notice *notice) {
        if (notice->id)
                sd_bus_call_method_async(notice->notifier->bus, nullptr, notice->server, OBJECT, SERVICE,
                                         "CloseNotification", nullptr, nullptr, "u", notice->id);
        LIST_REMOVE(notice, link);
        sd_bus_slot_unref(notice->call);
        task_unref(notice->task);
        free(notice->message);
        free(notice->server);
        free(notice);
}

static int on_shown(sd_bus_message *reply, void *userdata, sd_bus_error *error) {
        Notice *notice = userdata;

        notice->call = sd_bus_slot_unref(notice->call);
        if (!sd_bus_message_is_method_error(reply, nullptr) && sd_bus_message_read(reply, "u", &notice->id) > 0)
                replace_string(&notice->server, sd_bus_message_get_sender(reply));
        if (notice->ended)
                notice_free(notice);
        return 0;
}

static char *escape_markup(const char *text) {
        Text escaped = {};

        for (const char *c = text; *c; c++)
                if (strchr("<>&", *c))
                        text_add(&escaped, *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : "&amp;");
                else
                        text_add_bytes(&escaped, c, 1);
        return text_take(&escaped);
}

static bool takes_markup(sd_bus_message *capabilities) {
        const char *name;

        sd_bus_message_enter_container(capabilities, 'a', "s");
        while (sd_bus_message_read(capabilities, "s", &name) > 0)
                if (streq(name, "body-markup"))
                        return true;
        return false;
}

static int on_capabilities(sd_bus_message *reply, void *userdata, sd_bus_error *error) {
        Notice *notice = userdata;
        const char *show =
                !notice->task->ended.code && task_can_be_raised(notice->task) ? "Show the tab" : "Open the viewer";

        notice->call = sd_bus_slot_unref(notice->call);
        if (notice->ended) {
                notice_free(notice);
                return 0;
        }
        if (sd_bus_message_is_method_error(reply, nullptr))
                return 0;

        _cleanup_free_ char *body = takes_markup(reply) ? escape_markup(notice->message) : xstrdup(notice->message);
        sd_bus_call_method_async(notice->notifier->bus, &notice->call, sd_bus_message_get_sender(reply), OBJECT,
                                 SERVICE, "Notify", on_shown, notice, "susssasa{sv}i", "browseruse", 0, "web-browser",
                                 "An agent asks for your help in the browser", body, 6, "default", show, "show", show,
                                 "done", "Done", 1, "resident", "b", true, 0);
        return 0;
}

/* The server may have changed since the last time, so it is asked each time what it takes. */
static void notice_show(Notice *notice) {
        notice->id = 0;
        sd_bus_call_method_async(notice->notifier->bus, &notice->call, SERVICE, OBJECT, SERVICE, "GetCapabilities",
                                 on_capabilities, notice, nullptr);
}

static void on_action(Notice *notice, const char *action) {
        _cleanup_(error_clear) Error error = {};

        notice->was_followed = STR_IN_SET(action, "default", "show");
        if (streq(action, "done"))
                handoff_answer(notice->task, notice->handoff, HANDOFF_DONE);
        else if (notice->was_followed && task_present(notice->task, &error) < 0)
                log_warning("%s", error.message);
}

static int on_signal(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        const Notifier *notifier = userdata;
        const char *action;
        Notice *notice;
        uint32_t id;

        if (sd_bus_message_read(message, "u", &id) <= 0 || id == 0)
                return 0;
        LIST_FOREACH(notice, &notifier->notices, link)
                if (notice->id == id && streq(notice->server, sd_bus_message_get_sender(message)))
                        break;
        if (!notice)
                return 0;

        if (sd_bus_message_is_signal(message, nullptr, "ActionInvoked") &&
            sd_bus_message_read(message, "s", &action) > 0)
                on_action(notice, action);
        else if (sd_bus_message_is_signal(message, nullptr, "NotificationClosed")) {
                notice->id = 0;
                notice->dismissed = !TAKE(notice->was_followed, false);
                if (!notice->dismissed)
                        notice_show(notice);
        }
        return 0;
}

/* A server that comes late, or in the place of another, knows nothing of what is to be shown. */
static int on_owner(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        const Notifier *notifier = userdata;
        const char *owner;
        Notice *notice;

        if (sd_bus_message_read(message, "sss", nullptr, nullptr, &owner) <= 0 || isempty(owner))
                return 0;
        LIST_FOREACH(notice, &notifier->notices, link)
                if (!notice->call && !notice->dismissed && !streq(notice->server, owner))
                        notice_show(notice);
        return 0;
}

static void open_notice(Notifier *notifier, Task *task) {
        Notice *notice = NEW(Notice);

        *notice = (Notice){
                .notifier = notifier,
                .task = task_ref(task),
                .handoff = task->handoff->number,
                .message = xstrdup(task->handoff->message),
        };
        redact_string(&notice->message);
        LIST_INSERT_HEAD(&notifier->notices, notice, link);
        if (!notifier->match)
                sd_bus_match_signal_async(notifier->bus, &notifier->match, SERVICE, OBJECT, SERVICE, nullptr, on_signal,
                                          nullptr, notifier);
        if (!notifier->owner_match)
                sd_bus_add_match_async(notifier->bus, &notifier->owner_match, OWNER_MATCH, on_owner, nullptr, notifier);
        notice_show(notice);
}

static void close_notice(const Notifier *notifier, json_int_t handoff) {
        Notice *notice;

        LIST_FOREACH(notice, &notifier->notices, link)
                if (notice->handoff == handoff)
                        break;
        if (notice && notice->call)
                notice->ended = true;
        else if (notice)
                notice_free(notice);
}

static void on_news(void *userdata, const News *news) {
        if (!streq(news->topic, "HandoffChanged"))
                return;
        if (streq(news->event, "opened"))
                open_notice(userdata, news->task);
        else
                close_notice(userdata, json_get_integer(news->data, "number"));
}

Notifier *notifier_new(Instance *instance, sd_bus *bus) {
        Notifier *notifier = NEW(Notifier);
        Task *task;

        *notifier = (Notifier){ .bus = bus, .observer = { .on_news = on_news, .userdata = notifier } };
        news_observe(instance, &notifier->observer);
        TAILQ_FOREACH(task, &instance->tasks, instance_link)
                if (task->handoff)
                        open_notice(notifier, task);
        return notifier;
}

void notifier_free(Notifier *notifier) {
        if (!notifier)
                return;
        for (Notice *notice = LIST_FIRST(&notifier->notices), *next; notice; notice = next) {
                next = LIST_NEXT(notice, link);
                notice_free(notice);
        }
        observer_remove(&notifier->observer);
        sd_bus_slot_unref(notifier->match);
        sd_bus_slot_unref(notifier->owner_match);
        free(notifier);
}
