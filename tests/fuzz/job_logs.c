/* The reader of a job's log, and the verdict on what it names. */
#include "fabric/names.h"
#include "tests/fuzz/fuzzer.h"

static const char topology[] = "Switch 8 \"S-0000000000000001\" # \"leaf\" base port 0 lid 1\n"
			       "[1] \"H-0000000000000002\"[1](3) # \"gpu1 mlx5_1\" lid 2 4xNDR\n"
			       "[2] \"H-0000000000000004\"[2](5) # \"gpu1 mlx5_2\" lid 3 4xNDR\n"
			       "[3] \"H-0000000000000006\"[1](7) # \"gpu2 HCA-1\" lid 4 1xHDR\n";

void
fuzz_job_log(const uint8_t *data, size_t size)
{
	struct session session = session_for(size);
	struct fabric_file file = { .name = "site" };
	struct text log = { 0 };
	struct error err;

	text_add(&file.contents, topology);
	require(session.fabric = fabric_parse(&file, 1, &session.names, &err), err.message);
	session.namer = fabric_namer(session.fabric);
	text_add_char(&log, '\n');
	/* A log that is longer than a paste is read in parts, and this one is cut within the data.
	 */
	if (size % 8 == 0)
		text_repeat(&log, '\n', (128 << 10) - (int)MIN(size / 2, 4096));
	text_add_bytes(&log, data, size);
	run_line(&session, "explain", &log);
	text_free(&log);
	text_free(&file.contents);
	session_close(&session);
}
