#include "decode/field_names.h"

#include "mad/catalog.h"
#include "mad/smp.h"

typedef void visitor(void *context, const char *group, const char *name);

static void
visit_parts(const struct part *parts, visitor *visit, void *context)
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
field_names_each(visitor *visit, void *context)
{
	for (size_t c = 0; class_at(c); c++) {
		const struct payload *payload;

		visit_parts(class_at(c)->headers, visit, context);
		for (size_t i = 0; (payload = class_payload_at(class_at(c), i)); i++)
			visit_parts(payload->parts, visit, context);
	}
	visit(context, "RMPP", rmpp_new_window.name);
}
