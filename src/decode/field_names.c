#include "decode/field_names.h"

#include "mad/catalog.h"
#include "mad/smp.h"

static void
visit_parts(const struct part *parts, field_visitor *visit, void *context)
{
	for (const struct part *part = parts; part->attribute; part++) {
		const struct layout *layout = &part->attribute->layout;

		for (size_t i = 0; i < layout->count; i++)
			visit(context, part->attribute->name, layout->fields[i].name);
		if (part->reading == READ_LINK)
			visit(context, part->attribute->name, "Link");
	}
}

void
field_names_of_headers(const struct mad_class *class, field_visitor *visit, void *context)
{
	visit_parts(class->headers, visit, context);
	if (class->has_rmpp)
		visit(context, "RMPP", rmpp_new_window.name);
}

void
field_names_of_payload(const struct payload *payload, field_visitor *visit, void *context)
{
	visit_parts(payload->parts, visit, context);
	/* The members of an Aggregate may be anything. */
	for (const struct part *part = payload->parts; part->attribute; part++)
		if (part->reading == READ_MEMBERS)
			field_names_each(visit, context);
}

void
field_names_each(field_visitor *visit, void *context)
{
	for (size_t c = 0; class_at(c); c++) {
		const struct payload *payload;

		field_names_of_headers(class_at(c), visit, context);
		for (size_t i = 0; (payload = class_payload_at(class_at(c), i)); i++)
			visit_parts(payload->parts, visit, context);
	}
}
