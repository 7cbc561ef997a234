/* The names of the fields that decoding can give, each with its heading. Some come twice. */
#pragma once

#include "mad/catalog.h"

typedef void field_visitor(void *context, const char *group, const char *name);

void field_names_each(field_visitor *visit, void *context);
void field_names_of_headers(const struct mad_class *class, field_visitor *visit, void *context);
void field_names_of_payload(const struct payload *payload, field_visitor *visit, void *context);
