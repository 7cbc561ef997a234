/* The reader of OpenSM's log, and the incidents that are made of it. */
#include "fabric/names.h"
#include "store/import/opensm/log.h"
#include "store/import/opensm/years.h"
#include "tests/fuzz/fuzzer.h"

static const char topology[] = "Switch 8 \"S-0000000000000001\" # \"leaf\" base port 0 lid 1\n"
			       "[1] \"H-0000000000000002\"[1](3) # \"gpu mlx5_0\" lid 2 4xNDR\n"
			       "[2] \"H-0000000000000004\"[2](5) # \"gpu mlx5_1\" lid 3 4xNDR\n"
			       "[3] \"S-0000000000000006\"[1] # \"spine\" lid 4 4xHDR\n\n"
			       "Switch 8 \"S-0000000000000006\" # \"spine\" base port 0 lid 4\n"
			       "[2] \"S-0000000000000007\"[1] # \"far\" lid 5 4xHDR\n";

void
fuzz_sm_log(const uint8_t *data, size_t size)
{
	struct session session = session_for(size);
	struct fabric_file file = { .name = "site" };
	struct sm_log *log = sm_log_new("opensm.log");
	struct error err;

	text_add(&file.contents, topology);
	require(session.fabric = fabric_parse(&file, 1, &session.names, &err), err.message);
	session.namer = fabric_namer(session.fabric);
	sm_log_add(log, (const char *)data, size / 2);
	sm_log_add(log, (const char *)data + size / 2, size - size / 2);
	sm_log_finish(log);
	years_from_file(log, (struct file_dates){ 1772334000 * SECOND, 0 });
	vec_push(&session.sm_logs, log);
	session_name_logs(&session);
	run_line(&session, size % 2 ? "events --all" : "events", NULL);
	run_line(&session, "problems", NULL);
	text_free(&file.contents);
	session_close(&session);
}
