#pragma once

/* Web storage is reached through a document of its origin: a tab of the task that shows one, or else an empty one in a
 * tab that is opened for the purpose. */

#include "page/tab.h"

#define STORAGE_ORIGINS_MAX 200

typedef struct StorageVisit {
        TabSet *set;
        Surface *spare;
} StorageVisit;

void storage_visit_clear(StorageVisit *visit);

/* Carries out an order of useStorage() in script/storage.js. The result is an array of {name, value, altered}. */
int storage_use(Request *request, StorageVisit *visit, const char *origin, json_t *order, json_t **ret);

/* Adds the origin of an address, which may be nullptr, to those that an export covers. */
void storage_note_visit(TabSet *set, const char *url);
