/* The names of all the fields that a decoded MAD can have, for --where and its completion. */
#pragma once

/* A name comes once for each heading that it can stand under, or more often. */
void field_names_each(void (*visit)(void *context, const char *group, const char *name),
		      void *context);
