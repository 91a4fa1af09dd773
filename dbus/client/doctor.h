#pragma once

/* browserusectl doctor. It repairs nothing and starts no instance. */

#include "client/verb.h"

int doctor_run(Client *client, const Verb *verb, json_t *params, char **reply);

/* The rest is for the files of the doctor. */

typedef struct Doctor {
        Client *client;
        char *command;    /* browserusectl, with the options for this instance */
        json_t *findings; /* see base/findings.h */
        json_t *checkup;  /* see browser/checkup.h */
        json_t *instance; /* see client/probe.h; nullptr if the bus does not tell */
        json_t *service, *socket;
} Doctor;

/* In this order: each builds on what the earlier ones have found. */
void doctor_check_bus(Doctor *doctor);
void doctor_check_units(Doctor *doctor);
void doctor_check_lingering(Doctor *doctor);
void doctor_check_display(Doctor *doctor);
