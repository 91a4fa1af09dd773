#pragma once

/* JSON to and from D-Bus. Objects are a{sv} and arrays av. A null member is left out; in an array, where that would
 * shift the rest, null is the empty signature. */

#include <systemd/sd-bus.h>

#include "base/request.h"

/* Each level takes up to three of the 64 containers that D-Bus lets nest. */
#define VARIANT_DEPTH_MAX 20

/* Reads the message's next argument, of any type and at most about size_max bytes. Each descriptor is duplicated
 * into the list and reads as its position there. */
int variant_read(sd_bus_message *message, size_t size_max, Descriptors *descriptors, json_t **ret, Error *error);

/* Appends an object as a{sv}. A bus drops whoever sends too much or nests too deep, so that is LIMIT_EXCEEDED. */
int variant_append(sd_bus_message *message, size_t size_max, json_t *object, Error *error);
