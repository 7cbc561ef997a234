#include "plan/plan.h"

#include <ctype.h>
#include <strings.h>

#include "base/file.h"
#include "base/plain_text.h"
#include "plan/ibdm.h"
#include "plan/sheet.h"

enum { PLACES_OF_A_REPEATED_NAME = 3 };

void
plan_add_end(struct text *out, const struct plan_end *end)
{
	size_t length = strlen(end->device);

	if (strncasecmp(end->port, end->device, length) || !strchr(" ", end->port[length]) ||
	    isdigit((unsigned char)*end->port))
		text_printf(out, "%s%s", end->device, *end->port ? " " : "");
	text_printf(out, "%s%s", isdigit((unsigned char)*end->port) ? "port " : "", end->port);
}

static bool
is_workbook(const struct text *contents)
{
	return !strncmp(text_string(contents), "PK\3\4", 4) ||
	       !strncmp(text_string(contents), "\xd0\xcf\x11\xe0", 4);
}

static void
drop_mail_quoting(struct text *contents)
{
	char *to = contents->data;

	for (const char *line = contents->data; *line;) {
		if (*line == '>')
			line += strspn(line, "> ");

		size_t length = strcspn(line, "\n");

		if (line[length] == '\n')
			length++;
		to = (char *)memmove(to, line, length) + length;
		line += length;
	}
	text_truncate(contents, (size_t)(to - contents->data));
}

bool
plan_parse(struct plan *plan, const char *name, struct text *contents, struct error *err)
{
	struct plan_file file = { plan, arena_string(&plan->arena, name), .err = err };

	if (is_workbook(contents))
		return fail(err, ERROR_INPUT, "%s is a workbook: save its sheet of cables as CSV",
			    name);
	if (!text_make_plain(contents, name, err))
		return false;
	if (strlen(contents->data) < contents->length)
		return fail(err, ERROR_INPUT, "%s is not text: save the plan as CSV, in UTF-8",
			    name);
	if (!contents->data[strspn(contents->data, " \t\n")])
		return fail(err, ERROR_INPUT, "%s is empty", name);
	drop_mail_quoting(contents);

	bool is_fabric =
		strstr(contents->data, "\nswitchguid=") || strstr(contents->data, "START_NODES");

	if (is_fabric)
		return fail(err, ERROR_INPUT,
			    "%s is a saved fabric, not a plan: `diff` compares with it, and "
			    "`ibscope -f FILE export plan` makes a plan of it",
			    name);

	bool is_sheet = sheet_read(&file, contents->data);

	plan_file_finish(&file);
	if (is_sheet || file.refused || ibdm_read(&file, contents->data))
		return !file.refused;
	return fail(err, ERROR_INPUT,
		    "%s is no cabling plan: it has neither a header with the columns StartDevice, "
		    "StartPort, EndDevice and EndPort, nor that of a point-to-point sheet, nor the "
		    "lines of ibdm's .topo",
		    name);
}

struct use {
	struct planned_cable *first;
	const char *latest_place;
	unsigned places;
};

static struct use *
count_use(struct plan *plan, struct map *uses, struct arena *arena, struct planned_cable *cable,
	  const struct plan_end *end)
{
	uint64_t key = plan_end_key(plan, end);
	struct use *use = map_get(uses, key);

	if (!use) {
		use = arena_alloc(arena, sizeof *use);
		map_put(uses, key, use);
		use->first = cable;
	}
	if (end->place && (!use->latest_place || strcmp(end->place, use->latest_place)))
		use->places++;
	use->latest_place = end->place;
	return use;
}

bool
plan_finish(struct plan *plan, struct error *err)
{
	struct use **used = xcalloc(2 * plan->cables.count + 1, sizeof(struct use *));
	struct map uses = { 0 };
	struct arena arena = { 0 };

	for (size_t i = 0; i < 2 * plan->cables.count; i++) {
		struct planned_cable *cable = plan->cables.items[i / 2];

		used[i] = count_use(plan, &uses, &arena, cable, &cable->ends[i % 2]);
	}
	for (size_t i = 0; i < 2 * plan->cables.count; i++) {
		struct planned_cable *cable = plan->cables.items[i / 2], *first = used[i]->first;
		struct plan_end *end = &cable->ends[i % 2];
		bool is_loop = i % 2 && used[i] == used[i - 1];

		end->name_repeats = used[i]->places >= PLACES_OF_A_REPEATED_NAME;
		/* Without a port, a host's several cables are no contradiction. */
		if ((first == cable && !is_loop) || end->name_repeats || !*end->port)
			continue;
		vec_push(&plan->contradictions, (struct contradiction){ first, cable, end });
		cable->contradicted = first;
		if (!first->contradicted)
			first->contradicted = cable;
	}
	free(used);
	map_free(&uses);
	arena_free(&arena);
	if (!plan->cables.count && plan->complaints.count)
		return fail(err, ERROR_INPUT, "the plan lists no cables; %s",
			    plan->complaints.items[0]);
	return plan->cables.count || fail(err, ERROR_INPUT, "the plan lists no cables");
}

bool
plan_open(struct plan *plan, const char *const *paths, size_t count, struct error *err)
{
	bool ok = true;

	for (size_t i = 0; ok && i < count; i++) {
		struct text contents = { 0 };

		ok = file_read(paths[i], LARGEST_PLAN_FILE, &contents, err) &&
		     plan_parse(plan, strcmp(paths[i], "-") ? paths[i] : "standard input",
				&contents, err);
		text_free(&contents);
	}
	return ok && plan_finish(plan, err);
}

void
plan_free(struct plan *plan)
{
	vec_free(&plan->cables);
	vec_free(&plan->contradictions);
	vec_free(&plan->complaints);
	vec_free(&plan->notes);
	map_free(&plan->adapter_names);
	text_map_free(&plan->by_ends);
	text_map_free(&plan->ids);
	arena_free(&plan->arena);
	plan->lines_left_out = 0;
}
