#include "schema/variant.h"

#include <errno.h>
#include <fcntl.h>

/* The most that a value takes beside its text: lengths, signatures and padding. */
#define VALUE_OVERHEAD 24

/* The walks return a negative errno, which becomes an Error at the top. */
typedef struct Walk {
        sd_bus_message *message;
        size_t room;
        Descriptors *descriptors;
} Walk;

static int spend(Walk *walk, size_t size) {
        if (size > walk->room)
                return -E2BIG;
        walk->room -= size;
        return 0;
}

static int read_descriptor(Walk *walk, int fd, json_t **ret) {
        int copy = fcntl(fd, F_DUPFD_CLOEXEC, 3);

        if (copy < 0)
                return -errno;
        *ret = json_integer((json_int_t) walk->descriptors->n);
        *ARRAY_APPEND(walk->descriptors->fds, walk->descriptors->n) = copy;
        return 0;
}

typedef union Basic {
        uint8_t y;
        int16_t n;
        uint16_t q;
        int32_t i;
        uint32_t u;
        int64_t x;
        uint64_t t;
        double d;
        const char *s;
} Basic;

static json_t *basic_to_json(char type, Basic value) {
        switch (type) {
        case SD_BUS_TYPE_BOOLEAN:
                return json_boolean(value.i);
        case SD_BUS_TYPE_BYTE:
                return json_integer(value.y);
        case SD_BUS_TYPE_INT16:
                return json_integer(value.n);
        case SD_BUS_TYPE_UINT16:
                return json_integer(value.q);
        case SD_BUS_TYPE_INT32:
                return json_integer(value.i);
        case SD_BUS_TYPE_UINT32:
                return json_integer(value.u);
        case SD_BUS_TYPE_INT64:
                return json_integer(value.x);
        case SD_BUS_TYPE_UINT64:
                return value.t > INT64_MAX ? json_real((double) value.t) : json_integer(value.x);
        case SD_BUS_TYPE_DOUBLE:
                return json_real(value.d);
        default:
                return type == SD_BUS_TYPE_SIGNATURE && isempty(value.s) ? json_null() : json_text(value.s);
        }
}

static int read_basic(Walk *walk, char type, json_t **ret) {
        Basic value;

        int r = sd_bus_message_read_basic(walk->message, type, &value);
        if (r < 0)
                return r;
        if (type == SD_BUS_TYPE_UNIX_FD)
                return read_descriptor(walk, value.i, ret);

        *ret = basic_to_json(type, value);
        return *ret ? spend(walk, VALUE_OVERHEAD + json_string_length(*ret)) : -EDOM;
}

static int read_value(Walk *walk, unsigned depth, json_t **ret);

/* Reads the rest of the open container: items, or members, which arrive as pairs. */
static int read_contents(Walk *walk, unsigned depth, json_t *into) {
        int r;

        while ((r = sd_bus_message_at_end(walk->message, false)) == 0) {
                _cleanup_json_ json_t *item = nullptr;

                r = read_value(walk, depth, &item);
                if (r < 0)
                        return r;
                if (json_is_array(into))
                        json_array_append(into, item);
                else if (json_object_set(into, json_string_value(json_array_get(item, 0)), json_array_get(item, 1)) < 0)
                        return -ENOKEY;
        }
        return r;
}

/* *ret is the caller's to free, also after a failure. */
static int read_value(Walk *walk, unsigned depth, json_t **ret) {
        const char *contents = nullptr;
        char type;

        int r = sd_bus_message_peek_type(walk->message, &type, &contents);
        if (r < 0)
                return r;
        if (!contents)
                return read_basic(walk, type, ret);

        bool is_object = type == SD_BUS_TYPE_ARRAY && contents[0] == SD_BUS_TYPE_DICT_ENTRY_BEGIN;
        depth += type == SD_BUS_TYPE_ARRAY || type == SD_BUS_TYPE_STRUCT;
        r = depth > VARIANT_DEPTH_MAX ? -ELOOP : spend(walk, VALUE_OVERHEAD);
        if (r >= 0)
                r = sd_bus_message_enter_container(walk->message, type, contents);
        if (r < 0)
                return r;

        if (type == SD_BUS_TYPE_VARIANT)
                r = read_value(walk, depth, ret);
        else
                r = read_contents(walk, depth, *ret = is_object ? json_object() : json_array());
        return r < 0 ? r : sd_bus_message_exit_container(walk->message);
}

static int explain(int r, const char *what, size_t size_max, Error *error) {
        switch (r) {
        case -E2BIG:
                return error_set(error, ERROR_LIMIT_EXCEEDED,
                                 "The %s is larger than the %zu MiB that one call carries.", what, size_max >> 20);
        case -ELOOP:
                return error_set(error, ERROR_LIMIT_EXCEEDED,
                                 "The %s is nested deeper than the %d levels that D-Bus carries. Use the method Call.",
                                 what, VARIANT_DEPTH_MAX);
        case -EDOM:
                return error_set(error, ERROR_INVALID_PARAMS, "Numbers must be finite.");
        case -ENOKEY:
                return error_set(error, ERROR_INVALID_PARAMS, "The keys of a dictionary must be strings.");
        default:
                return error_set(error, ERROR_INTERNAL_ERROR, "Cannot convert the %s: %s.", what, strerror(-r));
        }
}

int variant_read(sd_bus_message *message, size_t size_max, Descriptors *descriptors, json_t **ret, Error *error) {
        _cleanup_json_ json_t *value = nullptr;

        int r = read_value(&(Walk){ message, size_max, descriptors }, 0, &value);
        if (r < 0)
                return explain(r, "request", size_max, error);
        *ret = TAKE_PTR(value);
        return 0;
}

static int append_string(Walk *walk, const char *text) {
        _cleanup_free_ char *copy = xstrdup(text);

        int r = spend(walk, strlen(text));
        return r < 0 ? r : sd_bus_message_append_basic(walk->message, SD_BUS_TYPE_STRING, utf8_repair(copy));
}

static int append_variant(Walk *walk, unsigned depth, json_t *value);

static int append_member(Walk *walk, unsigned depth, const char *key, json_t *value) {
        int r = sd_bus_message_open_container(walk->message, SD_BUS_TYPE_DICT_ENTRY, "sv");

        if (r >= 0)
                r = append_string(walk, key);
        if (r >= 0)
                r = append_variant(walk, depth, value);
        return r < 0 ? r : sd_bus_message_close_container(walk->message);
}

static int append_container(Walk *walk, unsigned depth, json_t *container) {
        const char *key;
        json_t *value;

        if (++depth > VARIANT_DEPTH_MAX)
                return -ELOOP;

        int r = sd_bus_message_open_container(walk->message, SD_BUS_TYPE_ARRAY,
                                              json_is_array(container) ? "v" : "{sv}");
        JSON_FOREACH(item, container)
                if (r >= 0)
                        r = append_variant(walk, depth, item);
        json_object_foreach(container, key, value)
                if (r >= 0 && !json_is_null(value))
                        r = append_member(walk, depth, key, value);
        return r < 0 ? r : sd_bus_message_close_container(walk->message);
}

static int append_value(Walk *walk, unsigned depth, json_t *value) {
        if (json_is_string(value))
                return append_string(walk, json_string_value(value));
        if (json_is_integer(value))
                return sd_bus_message_append(walk->message, "x", (int64_t) json_integer_value(value));
        if (json_is_real(value))
                return sd_bus_message_append(walk->message, "d", json_real_value(value));
        if (json_is_boolean(value))
                return sd_bus_message_append(walk->message, "b", json_is_true(value));
        if (json_is_null(value))
                return sd_bus_message_append(walk->message, "g", "");
        return append_container(walk, depth, value);
}

static int append_variant(Walk *walk, unsigned depth, json_t *value) {
        static const char *const signatures[] = {
                [JSON_OBJECT] = "a{sv}", [JSON_ARRAY] = "av", [JSON_STRING] = "s", [JSON_INTEGER] = "x",
                [JSON_REAL] = "d",       [JSON_TRUE] = "b",   [JSON_FALSE] = "b",  [JSON_NULL] = "g",
        };

        int r = spend(walk, VALUE_OVERHEAD + 8);
        if (r >= 0)
                r = sd_bus_message_open_container(walk->message, SD_BUS_TYPE_VARIANT, signatures[json_typeof(value)]);
        if (r >= 0)
                r = append_value(walk, depth, value);
        return r < 0 ? r : sd_bus_message_close_container(walk->message);
}

int variant_append(sd_bus_message *message, size_t size_max, json_t *object, Error *error) {
        int r = append_container(&(Walk){ message, size_max, nullptr }, 0, object);

        return r < 0 ? explain(r, "result", size_max, error) : 0;
}
