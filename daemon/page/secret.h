#pragma once

/* Secrets in pages: who may be given one, and what is refused from then on. */

#include "page/element.h"

/* Gives the value of a secret if the field's own document may have it. */
int secret_release(Request *request, Element *field, const char *name, char **ret);

/* Fails with POLICY_DENIED if a caller's script in this tab could reach a document that holds a secret. */
int secret_check_scripts(Request *request, Tab *tab);
