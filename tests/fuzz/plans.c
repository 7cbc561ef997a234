/* The readers of cabling plans, and the matching of what they read. */
#include "fabric/names.h"
#include "store/import/open.h"
#include "tests/fuzz/fuzzer.h"

static const char topology[] =
	"vendid=0x2c9\ndevid=0xd2f2\n"
	"Switch 65 \"S-0000000000000001\" # \"MF0;leaf:MQM9700/U1\" base port 0 lid 1\n"
	"[1] \"H-0000000000000002\"[1](3) # \"gpu mlx5_0\" lid 2 4xNDR\n"
	"[2] \"H-0000000000000004\"[2](5) # \"gpu mlx5_1\" lid 3 4xNDR\n"
	"[3] \"S-0000000000000006\"[1] # \"MF0;core:MCS8500/L01/U1\" lid 4 4xHDR\n"
	"[4] \"S-0000000000000007\"[1] # \"MF0;core:MCS8500/L01/U2\" lid 5 4xHDR\n"
	"[5] \"H-0000000000000008\"[1](9) # \"localhost HCA-1\" lid 6 4xNDR\n";

void
fuzz_plan(const uint8_t *data, size_t size)
{
	struct session session = session_for(size);
	struct fabric_file file = { .name = "site" };
	struct text line = { 0 };
	struct error err;

	text_add(&file.contents, topology);
	require(session.fabric = fabric_parse(&file, 1, &session.names, &err), err.message);
	session.namer = fabric_namer(session.fabric);
	text_printf(&line, "verify %s%s", path_holding(data, size), size % 2 ? " --all" : "");
	run_line(&session, line.data, NULL);
	text_free(&line);
	text_free(&file.contents);
	session_close(&session);
}
