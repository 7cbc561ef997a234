#include "plan/plan_file.h"

#include "plan/spelling.h"

enum { MOST_COMPLAINTS = 20, MOST_LINES_NAMED = 10 };

uint64_t
plan_end_key(struct plan *plan, const struct plan_end *end)
{
	struct port_spelling spelling = spelling_read(end->device, end->port);
	uint64_t device = end->guid ? 0 : name_id(&plan->ids, end->device);
	const uint64_t parts[] = { end->guid,
				   device,
				   name_id(&plan->ids, spelling.name),
				   (uint64_t)spelling.blade,
				   (uint64_t)spelling.chip,
				   (uint64_t)spelling.ib_port };

	return text_map_id(&plan->ids, (const char *)parts, sizeof parts);
}

void
plan_file_complain(struct plan_file *file, unsigned line, const char *why)
{
	struct plan *plan = file->plan;

	if (plan->lines_left_out++ < MOST_COMPLAINTS)
		vec_push(&plan->complaints,
			 arena_printf(&plan->arena, "%s, line %u is left out: %s", file->name, line,
				      why));
}

void
plan_file_pass_over(struct plan_file *file, unsigned line)
{
	if (file->passed_over++ >= MOST_LINES_NAMED)
		return;
	text_separate(&file->their_numbers, ", ");
	text_printf(&file->their_numbers, "%u", line);
}

void
plan_file_finish(struct plan_file *file)
{
	struct text *numbers = &file->their_numbers;

	if (file->passed_over > MOST_LINES_NAMED)
		text_printf(numbers, " and %s more",
			    format_count(file->passed_over - MOST_LINES_NAMED).text);
	if (file->passed_over)
		vec_push(&file->plan->notes,
			 arena_printf(
				 &file->plan->arena,
				 "%s: no cable is on line%s %s (a remark, a total or a spare port)",
				 file->name, plural(file->passed_over), numbers->data));
	text_free(numbers);
}

void
plan_file_add(struct plan_file *file, struct planned_cable cable)
{
	struct plan *plan = file->plan;
	uint64_t a = plan_end_key(plan, &cable.ends[0]), b = plan_end_key(plan, &cable.ends[1]);
	const uint64_t keys[] = { MIN(a, b), MAX(a, b) };

	for (const struct plan_end *end = cable.ends; end < cable.ends + 2; end++) {
		if (MAX(strlen(end->device), strlen(end->port)) > LONGEST_PLAN_WORD) {
			plan_file_complain(file, cable.line, "no name or port is that long");
			return;
		}
	}
	if (text_map_get(&plan->by_ends, (const char *)keys, sizeof keys))
		return;
	if (plan->cables.count == MOST_PLANNED_CABLES) {
		error_set(file->err, ERROR_INPUT, "%s takes the plan past the limit of %s cables",
			  file->name, format_count(MOST_PLANNED_CABLES).text);
		file->refused = true;
		return;
	}
	for (struct plan_end *end = cable.ends; end < cable.ends + 2; end++) {
		end->device = arena_string(&plan->arena, end->device);
		end->port = arena_string(&plan->arena, end->port);
		if (end->place)
			end->place = arena_string(&plan->arena, end->place);
	}
	cable.file = file->name;
	vec_push(&plan->cables, arena_copy(&plan->arena, &cable, sizeof cable));
	text_map_put(&plan->by_ends, (const char *)keys, sizeof keys, *vec_last(&plan->cables));
}
