#include "job/settings.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/parse.h"
#include "mad/smp.h"

enum { LONGEST_TIMEOUT_MS = 600000 };

struct settings
settings_default(void)
{
	return (struct settings){
		.port = -1,
		.pace = { .smp_window = DEFAULT_SMP_WINDOW, .timeout_ms = 500, .retries = 2 },
		.watching = { .interval_us = SECOND, .most_mads_a_second = 2000 },
	};
}

bool
parse_setting(const char *name, const char *value, int least, int most, int *setting,
	      struct error *err)
{
	uint64_t number;

	if (!parse_number(value, (uint64_t)most, &number) || number < (uint64_t)least)
		return fail(err, ERROR_INPUT, "%s takes a number from %d to %d, not \"%.40s\"",
			    name, least, most, value);
	*setting = (int)number;
	return true;
}

bool
parse_interval(const char *value, int64_t *interval_us, struct error *err)
{
	char *end;
	double seconds = strtod(value, &end);

	if (end == value || (*end && strcmp(end, "s")) || !(seconds >= 0.05 && seconds <= 86400))
		return fail(err, ERROR_INPUT,
			    "an interval is a number of seconds from 0.05 to 86400, not \"%.40s\"",
			    value);
	*interval_us = llround(seconds * SECOND);
	return true;
}

const char *
color_word(size_t index)
{
	static const char *const words[] = { "auto", "always", "never", NULL };

	return words[index];
}

static bool
set_color(struct settings *settings, const char *value, struct error *err)
{
	size_t index;
	bool ok = parse_word(value, color_word, &index, "", err);

	settings->color = ok ? (enum color)index : COLOR_AUTO;
	return ok ||
	       fail(err, ERROR_INPUT, "--color takes auto, always or never, not \"%.40s\"", value);
}

static bool
set_format(struct settings *settings, enum format format, struct error *err)
{
	if (settings->format == FORMAT_NAGIOS)
		return fail(err, ERROR_INPUT, "choose one of --nagios, --json and --csv");
	if (settings->format != FORMAT_TEXT && settings->format != format)
		return fail(err, ERROR_INPUT, "choose one of --json and --csv");
	settings->format = format;
	return true;
}

bool
settings_set(struct settings *s, const char *name, const char *value, struct error *err)
{
	const struct {
		const char *name;
		bool *flag;
		const char **string;
		int *number, least, most;
	} plain[] = {
		{ "show_keys", .flag = &s->show_keys },
		{ "demo", .flag = &s->demo },
		{ "demo-if-no-adapter", .flag = &s->demo_if_no_adapter },
		{ "ascii", .flag = &s->ascii },
		{ "trace", .flag = &s->trace },
		{ "help", .flag = &s->help },
		{ "version", .flag = &s->version },
		{ "Ca", .string = &s->device },
		{ "keys", .string = &s->key_folder },
		{ "node-name-map", .string = &s->name_map },
		{ "baseline", .string = &s->baseline },
		{ "scope", .string = &s->scope },
		{ "at", .string = &s->at },
		{ "known", .string = &s->known },
		{ "Port", .number = &s->port, .most = MOST_PORTS },
		{ "timeout", .number = &s->pace.timeout_ms, .least = 1,
		  .most = LONGEST_TIMEOUT_MS },
		{ "retries", .number = &s->pace.retries, .most = 10 },
		{ "outstanding", .number = &s->pace.smp_window, .least = 1,
		  .most = MOST_SMP_WINDOW },
		{ "mads-per-second", .number = &s->watching.most_mads_a_second, .least = 1,
		  .most = HIGHEST_CAP },
	};

	for (size_t i = 0; i < COUNT(plain); i++) {
		if (strcmp(name, plain[i].name))
			continue;
		if (plain[i].number)
			return parse_setting(arena_printf(&s->arena, "--%s", name), value,
					     plain[i].least, plain[i].most, plain[i].number, err);
		if (plain[i].flag)
			*plain[i].flag = true;
		else if (plain[i].string)
			*plain[i].string = value;
		return true;
	}
	if (!strcmp(name, "interval")) {
		s->has_interval_option = true;
		return parse_interval(value, &s->watching.interval_us, err);
	}
	if (!strcmp(name, "color"))
		return set_color(s, value, err);
	if (!strcmp(name, "json"))
		return set_format(s, FORMAT_JSON, err);
	if (!strcmp(name, "csv"))
		return set_format(s, FORMAT_CSV, err);
	if (!strcmp(name, "file"))
		vec_push(&s->files, value);
	if (!strcmp(name, "m_key")) {
		s->has_m_key_option = true;
		s->ask_for_m_key = !parse_number(value, UINT64_MAX, &s->keys.m_key);
	}
	return true;
}

static const char *
read_key(const char *value, uint64_t *key)
{
	return parse_number(value, UINT64_MAX, key) ? NULL : "the key is not a number";
}

/* Returns what is wrong with the line, or NULL. */
static const char *
apply_config_line(void *context, char *key)
{
	struct settings *settings = context;
	const char *value = site_file_value(key);
	struct error err;

	if (!value)
		return "it is not of the form key=value";
	if (!strcmp(key, "CA"))
		settings->device = *value ? arena_string(&settings->arena, value) : NULL;
	else if (!strcmp(key, "MLX_EPI"))
		settings->skip_mellanox_port_info = !strcasecmp(value, "false");
	else if (!strcmp(key, "Port") || !strcmp(key, "timeout"))
		return settings_set(settings, key, value, &err) ? NULL : "the number is not usable";
	else if (!strcmp(key, "m_key"))
		return read_key(value, &settings->keys.m_key);
	else if (!strcmp(key, "sa_key"))
		return read_key(value, &settings->keys.sa_key);
	return NULL;
}

bool
settings_read_config(struct settings *settings, const char *path, struct error *err)
{
	char *usual = site_file_path("infiniband-diags/ibdiag.conf");
	bool ok = (!path && access(usual, R_OK)) ||
		  site_file_read(path ? path : usual, apply_config_line, settings,
				 &settings->complaints, err);

	free(usual);
	return ok;
}

void
settings_free(struct settings *settings)
{
	vec_free(&settings->files);
	complaints_free(&settings->complaints);
	arena_free(&settings->arena);
}
