#include "tests/fuzz/fuzzer.h"

#include <json.h>
#include <locale.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "command/options.h"

static fuzz_target *chosen;

void
require(bool condition, const char *what)
{
	if (condition)
		return;
	fprintf(stderr, "broken promise: %s\n", what);
	abort();
}

static bool
is_json(const char *output, size_t size)
{
	json_tokener *tokener = json_tokener_new();

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);

	json_object *object = json_tokener_parse_ex(tokener, output, (int)size);
	bool ok = object && json_tokener_get_parse_end(tokener) >= size - 1;

	json_object_put(object);
	json_tokener_free(tokener);
	return ok;
}

static bool
has_controls(const char *output, size_t size)
{
	for (const uint8_t *at = (const uint8_t *)output; size--; at++)
		if ((*at < ' ' && *at != '\n' && *at != '\t') || *at == 0x7f ||
		    (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0))
			return true;
	return false;
}

void
check_rendering(const struct report *report, enum format format)
{
	char *output = NULL;
	size_t size = 0;
	struct printer printer = { open_memstream(&output, &size), format, CHARSET_TERMINAL,
				   .width = 80 };
	struct error err;
	bool is_whole = render_report(&printer, report, &err);

	fclose(printer.out);
	if (format == FORMAT_JSON && is_whole)
		require(is_json(output, size), output);
	if (format == FORMAT_TEXT)
		require(!has_controls(output, size), output);
	free(output);
}

void
run_line(struct session *session, const char *line, const struct text *input)
{
	struct invocation call = { 0 };
	struct error err;

	require(options_parse_line(line, &call, &err), err.message);

	struct job *job = job_new(session, &call);
	enum run result;

	if (input)
		text_add_bytes(&job->input, input->data, input->length);
	while ((result = job_step(job)) == RUN_BUSY)
		continue;
	require(result != RUN_WAITING, "it waits, though there is no fabric to answer");
	if (result == RUN_DONE)
		check_rendering(&job->report, session->settings.format);
	else
		require(job->err.message[0], "a failure has no reason");
	job_free(job);
}

struct session
session_for(size_t variety)
{
	struct session session = { .settings = settings_default(), .names_loaded = true };

	session.settings.format = (enum format)(variety % 3);
	session.settings.show_keys = variety % 2;
	return session;
}

const char *
path_holding(const uint8_t *data, size_t size)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("input", 0);
		snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
	}
	require(!ftruncate(fd, 0) && pwrite(fd, data, size, 0) == (ssize_t)size, "no memory file");
	return path;
}

int
LLVMFuzzerInitialize(int *argc, char ***argv)
{
	/* The forms of other tools' files are told apart by content, so only their seeds differ. */
	static const struct {
		const char *name;
		fuzz_target *run;
	} targets[] = {
		{ "paste", fuzz_paste },
		{ "mad", fuzz_mad },
		{ "capture", fuzz_capture },
		{ "traffic", fuzz_traffic },
		{ "long-log", fuzz_long_log },
		{ "capture-fabric", fuzz_fabric_file },
		{ "topology", fuzz_fabric_file },
		{ "port-list", fuzz_fabric_file },
		{ "forwarding", fuzz_fabric_file },
		{ "db-csv", fuzz_fabric_file },
		{ "iblinkinfo", fuzz_fabric_file },
		{ "ibqueryerrors", fuzz_fabric_file },
		{ "perfquery", fuzz_fabric_file },
		{ "lst", fuzz_fabric_file },
		{ "fdbs", fuzz_fabric_file },
		{ "net-dump", fuzz_fabric_file },
		{ "pm", fuzz_fabric_file },
		{ "cables", fuzz_fabric_file },
		{ "ibsim", fuzz_fabric_file },
		{ "snapshot", fuzz_snapshot },
		{ "recording", fuzz_recording },
		{ "command-line", fuzz_command_line },
		{ "expression", fuzz_expression },
		{ "hints", fuzz_hints },
		{ "job-list", fuzz_job_list },
		{ "job-log", fuzz_job_log },
		{ "name-map", fuzz_name_map },
		{ "opensm-log", fuzz_sm_log },
		{ "plan-sheet", fuzz_plan },
		{ "plan-ibdm", fuzz_plan },
	};
	const char *name = getenv("FUZZ_TARGET");

	(void)argc;
	(void)argv;
	setlocale(LC_CTYPE, "C.UTF-8");
	for (size_t i = 0; name && i < COUNT(targets); i++)
		chosen = !strcmp(name, targets[i].name) ? targets[i].run : chosen;
	require(chosen, "$FUZZ_TARGET names no target");
	return 0;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	chosen(data, size);
	return 0;
}
